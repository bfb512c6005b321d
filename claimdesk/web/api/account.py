"""Whom a token stands for. No token can make another, so revoking a leaked one is enough."""

from typing import Any

from flask import g

from claimdesk.domain import Role
from claimdesk.web.access import requires
from claimdesk.web.api.gate import api_blueprint
from claimdesk.web.api.shapes import Record

blueprint = api_blueprint("account")


class Account(Record):
    name: str
    role: Role


@blueprint.get("/me")
@requires(Role.SUBMITTER)
@blueprint.output(Account)
def read_account() -> dict[str, Any]:
    """Read the account that the token belongs to"""
    return {"name": g.user.name, "role": g.user.role}
