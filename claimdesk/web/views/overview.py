"""The desk's charts, its whole history, and its decisions as a labelled set."""

import tempfile
from pathlib import Path
from zipfile import ZipFile

import sqlalchemy as sa
from flask import Blueprint, Response, render_template, request, send_file

from claimdesk.domain import Role
from claimdesk.services import overview
from claimdesk.services.labels import write_labels
from claimdesk.storage import history
from claimdesk.storage.tables import review as tables
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk, has_role
from claimdesk.web.views.claims import row_key

blueprint = Blueprint("overview", __name__)

RECORDS_PER_PAGE = 100


@blueprint.get("/overview")
@requires(Role.MODERATOR)
def charts() -> str:
    with current_desk().database.read() as connection:
        return render_template(
            "review/overview.html",
            days=overview.claims_a_day(connection),
            suggested=overview.verdicts(connection, "suggested"),
            decided=overview.verdicts(connection, "decided"),
            backlog=overview.backlog_ages(connection),
            agreement=overview.agreement(connection),
        )


@blueprint.get("/history")
@requires(Role.MODERATOR)
def records() -> str:
    column = tables.history.c
    conditions: list[sa.ColumnElement[bool]] = []
    if not has_role(Role.ADMIN):
        # Changes to accounts and settings belong to no claim, and are for admins.
        conditions.append(column.claim_key.is_not(None))
    if claim_key := request.args.get("claim", type=row_key):
        conditions.append(column.claim_key == claim_key)
    if after := request.args.get("after", type=row_key):
        conditions.append(column.key < after)
    with current_desk().database.read() as connection:
        rows = history.newest(connection, *conditions, limit=RECORDS_PER_PAGE + 1)
    shown = rows[:RECORDS_PER_PAGE]
    older = shown[-1].key if len(rows) > len(shown) else None
    return render_template("review/history.html", records=shown, older=older, claim_key=claim_key)


@blueprint.get("/labels.zip")
@requires(Role.MODERATOR)
def labels() -> Response:
    # Closed, and so deleted, when the response has been sent.
    download = tempfile.TemporaryFile()  # noqa: SIM115
    with tempfile.TemporaryDirectory() as folder, ZipFile(download, "w") as archive:
        write_labels(current_desk(), Path(folder))
        for path in sorted(Path(folder).iterdir()):
            archive.write(path, f"labels/{path.name}")
    download.seek(0)
    return send_file(download, as_attachment=True, download_name="labels.zip")
