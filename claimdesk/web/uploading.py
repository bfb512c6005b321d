"""What the pages that take files have in common."""

from typing import IO

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import InputError
from claimdesk.intake.limits import MAX_FILE_BYTES
from claimdesk.services.uploads import upload
from claimdesk.storage.batches import Kind
from claimdesk.web.context import current_desk, current_user


def allow_large_body(blueprint: Blueprint, endpoint: str) -> None:
    # The CSRF check reads the body before any view runs, so the limit is raised here.
    @blueprint.url_value_preprocessor
    def raise_limit(requested: str | None, _values: object) -> None:
        if requested == endpoint:
            request.max_content_length = MAX_FILE_BYTES


def start_batches(kind: Kind) -> ResponseReturnValue:
    """Make a batch of each file and address in the form, and go to see it."""
    desk, user = current_desk(), current_user()
    url = request.form.get("url", "").strip()
    given: list[tuple[IO[bytes] | str, str]] = [(url, "")] if url else []
    given += [(f.stream, f.filename) for f in request.files.getlist("file") if f.filename]
    if not given:
        raise InputError("Choose a file, or give a web address.")
    ids = [
        upload(
            desk,
            kind,
            source,
            name=name,
            preview=kind is Kind.CLAIMS,
            submitter_key=user.key if user else None,
        )
        for source, name in given
    ]
    page = url_for("batches.show", batch_id=ids[0]) if len(ids) == 1 else url_for("batches.index")
    return redirect(page, 303)
