"""The desk's decisions as a labelled set, in the form that `evaluate` and `train` read."""

import gzip
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import InputError, Report
from claimdesk.services.citations import replace_citations
from claimdesk.services.desk import Desk
from claimdesk.services.reports import report_record
from claimdesk.storage import reports
from claimdesk.storage.reviews import Row, State
from claimdesk.storage.tables.core import claims, runs
from claimdesk.storage.tables.review import decisions, reviews

CLAIMS_FILE = "claims.jsonl.gz"
REPORTS_FILE = "reports.jsonl.gz"
# Each brings some thirty whole reports into memory.
CLAIMS_PER_PAGE = 20

_DECIDED = (
    sa.select(
        *claims.c["key", "id", "text", "date"],
        *decisions.c["verdict", "rating", "explanation", "evidence"],
        runs.c.reports_read,
    )
    .join_from(reviews, claims)
    .join(decisions, decisions.c.key == reviews.c.decision_key)
    .outerjoin(runs, runs.c.key == decisions.c.run_key)
    # What was accepted in bulk is the model's own label, and would only flatter it.
    .where(
        reviews.c.merged_into.is_(None), reviews.c.state != State.WITHDRAWN, ~decisions.c.in_bulk
    )
)


def write_labels(desk: Desk, folder: Path) -> int:
    """Write the decided claims and every report that they name. Returns the number of claims."""
    with desk.database.read() as connection:
        if connection.execute(_DECIDED.limit(1)).first() is None:
            raise InputError("No claim has been decided yet, other than in bulk.")
    # The folder may hold another labelled set.
    if taken := [name for name in (CLAIMS_FILE, REPORTS_FILE) if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists already. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    written: set[str] = set()
    total = 0
    with (
        gzip.open(folder / CLAIMS_FILE, "wt", encoding="utf-8") as claim_file,
        gzip.open(folder / REPORTS_FILE, "wt", encoding="utf-8") as report_file,
    ):
        for page in chunked(desk.database.scan(_DECIDED), CLAIMS_PER_PAGE):
            with desk.database.read() as connection:
                stored = reports.by_id(connection, {i for row in page for i in _report_ids(row)})
            claim_file.writelines(_line(_labelled(row, stored)) for row in page)
            new = sorted(stored.keys() - written)
            report_file.writelines(_line(report_record(stored[i])) for i in new)
            written.update(new)
            total += len(page)
    return total


def _report_ids(row: Row) -> Sequence[str]:
    """In the order that the model met them, which gives away nothing about the evidence."""
    return list(dict.fromkeys([*(row.reports_read or ()), *(s["report"] for s in row.evidence)]))


def _labelled(row: Row, stored: dict[str, Report]) -> dict[str, Any]:
    def still_there(span: dict[str, Any]) -> bool:
        report = stored.get(span["report"])
        return report is not None and report.text[span["start"] : span["end"]] == span["text"]

    uncited = replace_citations(row.explanation, lambda _: "\0")
    return {
        "id": row.id,
        "claim": row.text,
        "date": row.date and row.date.isoformat(),
        "label": row.verdict,
        "rating": row.rating,
        "explanation": re.sub(r" ?\0", "", uncited),
        "reports": [report_id for report_id in _report_ids(row) if report_id in stored],
        "evidence": [
            {name: span[name] for name in ("report", "start", "end", "stance")}
            for span in filter(still_there, row.evidence)
        ],
    }


def _line(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"
