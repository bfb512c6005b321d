"""The result record, the same from `check --json`, `claims export` and the API."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.services.desk import Desk
from claimdesk.services.review_records import review_records
from claimdesk.storage import claims, runs
from claimdesk.storage.tables import core

Result = dict[str, Any]
CLAIMS_PER_PAGE = 500


def result_of(desk: Desk, claim_id: str) -> Result:
    with desk.database.read() as connection:
        return results_of(connection, [claims.find(connection, claim_id)])[0]


def stream_results(desk: Desk, *conditions: sa.ColumnElement[bool]) -> Iterator[Result]:
    """Results in the order submitted. No connection stays open while the caller works."""
    rows = desk.database.scan(core.claims.select().where(*conditions), CLAIMS_PER_PAGE)
    for page in chunked(rows, CLAIMS_PER_PAGE):
        with desk.database.read() as connection:
            results = results_of(connection, page)
        yield from results


def results_of(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> list[Result]:
    run_keys = [claim.run_key for claim in rows if claim.run_key is not None]
    runs_by_key = runs.by_key(connection, run_keys)
    spans = runs.spans_of(connection, run_keys)
    reviews = review_records(connection, [claim.key for claim in rows])
    return [
        _result(claim, runs_by_key.get(claim.run_key), spans.get(claim.run_key, []))
        | {"review": reviews.get(claim.key)}
        for claim in rows
    ]


def _result(claim: sa.Row[Any], run: sa.Row[Any] | None, spans: Sequence[sa.Row[Any]]) -> Result:
    return {
        "id": claim.id,
        "claim": claim.text,
        "status": claim.status,
        "error": claim.error,
        "verdict": run and run.verdict,
        "confidence": run and run.confidence,
        "probabilities": run and run.probabilities,
        "rationale": run and run.rationale,
        "evidence": [evidence_record(span) for span in spans],
        "notice": run and run.notice,
        "model": run and run.model,
        "review": None,
        "title": claim.title,
        "speaker": claim.speaker,
        "date": claim.date and claim.date.isoformat(),
        "url": claim.url,
        "reports": claim.report_ids,
        "metadata": claim.metadata or {},
        "submitted_at": claim.created_at.isoformat(timespec="seconds"),
    }


def evidence_record(span: Any) -> dict[str, Any]:
    return {
        "report": span.report_id,
        "start": span.start,
        "end": span.end,
        "text": span.text,
        "stance": span.stance,
        "scores": span.scores,
        "title": span.title,
        "url": span.url,
        "published": span.published and span.published.isoformat(),
    }
