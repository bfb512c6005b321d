"""Downloading claims and their results."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from claimdesk.domain import InputError, Role, Status, Verdict
from claimdesk.services.batches import list_batches
from claimdesk.storage.batches import Kind
from claimdesk.storage.tables.intake import batches
from claimdesk.web import downloads
from claimdesk.web.access import requires
from claimdesk.web.api.claim_shapes import ExportQuery
from claimdesk.web.context import current_desk, has_role

blueprint = Blueprint("export", __name__)


@blueprint.get("/export")
@requires(Role.SUBMITTER)
def form() -> ResponseReturnValue:
    of_claims = batches.c.kind == Kind.CLAIMS
    recent = list_batches(current_desk(), of_claims) if has_role(Role.MODERATOR) else []
    return render_template(
        "integrations/export.html", batches=recent, verdicts=Verdict, statuses=Status
    )


@blueprint.get("/export/file")
@requires(Role.SUBMITTER)
def file() -> ResponseReturnValue:
    filled_in = {name: value for name, value in request.args.items() if value}
    try:
        query = ExportQuery.model_validate(filled_in)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{problem['loc'][0]}: {problem['msg']}.") from None
    # What a browser downloads is opened in a spreadsheet, not read by a script.
    return downloads.download(query.format, query.claim_filter(), bom=True)
