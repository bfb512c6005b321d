"""The OpenAPI document, and a page made from it that needs no script."""

from typing import Any, cast

from apiflask import APIFlask
from flask import Blueprint, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from claimdesk.domain import Role
from claimdesk.web.access import requires
from claimdesk.web.api.document import ERRORS
from claimdesk.web.api.gate import PREFIX
from claimdesk.web.context import current_desk

blueprint = Blueprint("api_docs", __name__, url_prefix=PREFIX)


@blueprint.get("/openapi.json")
@requires(Role.SUBMITTER)
def document() -> ResponseReturnValue:
    return jsonify(_spec())


@blueprint.get("/docs")
@requires(Role.SUBMITTER)
def page() -> ResponseReturnValue:
    spec = _spec()
    operations = [
        operation | {"method": method.upper(), "path": path}
        for path, methods in sorted(spec["paths"].items())
        for method, operation in methods.items()
    ]
    return render_template(
        "integrations/api.html",
        spec=spec,
        operations=operations,
        errors=ERRORS,
        site=(current_desk().settings.public_url or request.url_root).rstrip("/"),
    )


def _spec() -> Any:
    # `spec` would build the document afresh on every request.
    return cast(APIFlask, current_app)._get_spec("json")
