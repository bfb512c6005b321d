"""Files of claims or of reports, which a worker reads in the background."""

from typing import Any, Self

from apiflask.fields import UploadFile
from flask import g
from pydantic import ConfigDict, Field, model_validator

from claimdesk.domain import Role
from claimdesk.intake.limits import MAX_FILE_BYTES
from claimdesk.intake.records import DateOrder
from claimdesk.services import batches, uploads
from claimdesk.storage.batches import MAX_ERRORS_KEPT, Kind
from claimdesk.web.access import requires
from claimdesk.web.api.gate import api_blueprint, takes_bytes
from claimdesk.web.api.retries import idempotent
from claimdesk.web.api.shapes import Input, Page, PageQuery, Record, TimeText, page_of
from claimdesk.web.context import current_desk

blueprint = api_blueprint("batches")


class ReadingChoices(Input):
    column: str | None = Field(None, description="The column or JSON field that holds the text.")
    date_order: DateOrder | None = Field(None, description="How to read a date like 03/04/2026.")


class NewBatch(ReadingChoices):
    """Send either `file` or `url`."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    file: UploadFile | None = None
    url: str | None = None
    kind: Kind = Kind.CLAIMS
    preview: bool = Field(False, description="Show the first claims and wait to be confirmed.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.file is None) == (not self.url):
            raise ValueError("send either a file or a url, as multipart/form-data")
        return self


class BatchesQuery(PageQuery):
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")


class BatchQuery(Input):
    errors: int = Field(100, ge=0, le=MAX_ERRORS_KEPT, description="How many refused rows to list.")


class BatchSummary(Record):
    id: str
    kind: Kind
    name: str
    url: str | None
    status: str = Field(
        description="`uploading`, `previewing`, `reading` or `checking` while it moves; `waiting` "
        "to be confirmed; `interrupted`, `done`, `failed` or `cancelled` when it has stopped."
    )
    error: str | None = Field(description="Why it failed, or the question that it waits on.")
    rows: int | None
    rows_read: int
    added: int
    known: int = Field(description="Rows that were stored already.")
    replaced: int
    refused: int
    unfinished: int = Field(description="Claims that still wait for a verdict.")
    created_at: TimeText


class RefusedRow(Record):
    row: int
    message: str


class Batch(BatchSummary):
    done: int
    failed: int
    verdicts: dict[str, int]
    seconds_left: int | None
    preview: dict[str, Any] | None = Field(description="The first claims, or the columns.")
    errors: list[RefusedRow]


class BatchPage(Page):
    items: list[BatchSummary]


@blueprint.post("/batches")
@requires(Role.MODERATOR)
@takes_bytes(MAX_FILE_BYTES, only="multipart/form-data")
@blueprint.input(NewBatch, "form_and_files", arg_name="form")
@blueprint.output(Batch, 202, "The file is stored, and waits for a worker.")
@idempotent
def upload_batch(form: NewBatch) -> dict[str, Any]:
    """Import a file of claims or reports

    Takes every format that the site does. Read the batch to follow it.
    """
    batch_id = uploads.upload(
        current_desk(),
        form.kind,
        str(form.url) if form.file is None else form.file.stream,
        name=(form.file and form.file.filename) or "",
        preview=form.preview and form.kind is Kind.CLAIMS,
        column=form.column,
        date_order=form.date_order,
        submitter_key=g.user.key,
    )
    return batches.batch_of(current_desk(), batch_id)


@blueprint.get("/batches")
@requires(Role.MODERATOR)
@blueprint.input(BatchesQuery, "query", arg_name="query")
@blueprint.output(BatchPage)
@blueprint.doc(responses=[404])
def list_batches(query: BatchesQuery) -> dict[str, Any]:
    """List batches

    Newest first.
    """
    found = batches.list_batches(current_desk(), after=query.cursor, limit=query.limit + 1)
    return page_of(found, query.limit, cursor=lambda batch: batch["id"])


@blueprint.get("/batches/<batch_id>")
@requires(Role.MODERATOR)
@blueprint.input(BatchQuery, "query", arg_name="query")
@blueprint.output(Batch)
def read_batch(batch_id: str, query: BatchQuery) -> dict[str, Any]:
    """Read a batch's progress and refused rows"""
    return batches.batch_of(current_desk(), batch_id, query.errors)


@blueprint.post("/batches/<batch_id>/confirm")
@requires(Role.MODERATOR)
@blueprint.input(ReadingChoices, "query", arg_name="query")
@blueprint.output(Batch)
def confirm_batch(batch_id: str, query: ReadingChoices) -> dict[str, Any]:
    """Import a waiting batch

    Agrees to its preview, or answers its question about the column or the dates.
    """
    uploads.choose(current_desk(), batch_id, query.column, query.date_order)
    return batches.batch_of(current_desk(), batch_id)


@blueprint.post("/batches/<batch_id>/cancel")
@requires(Role.MODERATOR)
@blueprint.output(Batch)
def cancel_batch(batch_id: str) -> dict[str, Any]:
    """Cancel a batch

    The claims that still wait are failed. Verdicts already reached stay.
    """
    batches.cancel(current_desk(), batch_id)
    return batches.batch_of(current_desk(), batch_id)


@blueprint.post("/batches/<batch_id>/retry")
@requires(Role.MODERATOR)
@blueprint.output(Batch)
def retry_batch(batch_id: str) -> dict[str, Any]:
    """Retry a batch

    Queues its failed and cancelled claims again, and reads what is left of its file.
    """
    batches.retry(current_desk(), batch_id)
    return batches.batch_of(current_desk(), batch_id)
