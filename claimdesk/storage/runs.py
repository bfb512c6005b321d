"""Runs and their evidence spans."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Case, Finding, Scores, Span, Stance, Status, Verdict
from claimdesk.storage import jobs
from claimdesk.storage.tables.core import claims, runs, spans


def store_drafts(
    connection: sa.Connection,
    lease: jobs.Lease,
    cases: Sequence[Case],
    findings: Sequence[Finding],
    notices: Sequence[str | None],
    model: str,
) -> None:
    """Store the findings of the claims that the lease still holds, without rationales."""
    held = jobs.lock_held(connection, lease)
    if not held:
        return
    jobs.discard_drafts(connection, list(held))
    kept = [
        draft
        for draft in zip(lease.rows, cases, findings, notices, strict=True)
        if draft[0].key in held
    ]
    inserted = connection.execute(
        runs.insert().returning(runs.c.claim_key, runs.c.key),
        [
            {
                "claim_key": row.key,
                "model": model,
                "verdict": finding.verdict,
                "confidence": finding.confidence,
                "probabilities": dict(finding.probabilities),
                "notice": notice,
                "reports_read": [report.id for report in case.reports],
                "retrieval_seconds": row.retrieval_seconds,
            }
            for row, case, finding, notice in kept
        ],
    )
    run_keys = {claim_key: run_key for claim_key, run_key in inserted}  # noqa: C416
    span_rows = [
        span
        for row, case, finding, _ in kept
        for span in _span_rows(run_keys[row.key], case, finding)
    ]
    if span_rows:
        connection.execute(spans.insert(), span_rows)


def finish_drafts(
    connection: sa.Connection, lease: jobs.Lease, rationales: Sequence[str], seconds: float
) -> list[int]:
    """Make the drafts their claims' results. Returns the keys of those claims."""
    held = jobs.lock_held(connection, lease)
    if not held:
        return []
    rationale_of = {row.key: text for row, text in zip(lease.rows, rationales, strict=True)}
    drafts = connection.execute(
        sa.select(*runs.c["key", "claim_key", "verdict", "confidence"]).where(
            runs.c.claim_key.in_(held), runs.c.rationale.is_(None)
        )
    ).all()
    connection.execute(
        runs.update()
        .where(runs.c.key == sa.bindparam("draft"))
        .values(model_seconds=seconds / len(rationales)),
        [{"draft": draft.key, "rationale": rationale_of[draft.claim_key]} for draft in drafts],
    )
    connection.execute(
        claims.update().where(claims.c.key == sa.bindparam("claim")).values(status=Status.DONE),
        [
            {
                "claim": draft.claim_key,
                "run_key": draft.key,
                "verdict": draft.verdict,
                "confidence": draft.confidence,
            }
            for draft in drafts
        ],
    )
    jobs.complete(connection, list(held))
    return sorted(held)


def by_key(connection: sa.Connection, run_keys: Sequence[int]) -> dict[int, sa.Row[Any]]:
    return {
        run.key: run for run in connection.execute(runs.select().where(runs.c.key.in_(run_keys)))
    }


def latest(connection: sa.Connection, claim_key: int) -> sa.Row[Any] | None:
    """A claim's newest run, which may be a draft."""
    query = runs.select().where(runs.c.claim_key == claim_key).order_by(runs.c.key.desc())
    return connection.execute(query.limit(1)).first()


def spans_of(connection: sa.Connection, run_keys: Sequence[int]) -> Mapping[int, list[sa.Row[Any]]]:
    """Each run's spans, best first."""
    query = spans.select().where(spans.c.run_key.in_(run_keys))
    found = defaultdict(list)
    for span in connection.execute(query.order_by(spans.c.run_key, spans.c.number)):
        found[span.run_key].append(span)
    return found


def as_finding(run: sa.Row[Any], span_rows: Sequence[sa.Row[Any]]) -> Finding:
    evidence = tuple(
        Span(row.report_id, row.start, row.end, row.text, Stance(row.stance), Scores(**row.scores))
        for row in span_rows
    )
    probabilities = {Verdict(name): share for name, share in run.probabilities.items()}
    return Finding(Verdict(run.verdict), probabilities, evidence)


def _span_rows(run_key: int, case: Case, finding: Finding) -> list[dict[str, Any]]:
    sources = {report.id: report for report in case.reports}
    return [
        {
            "run_key": run_key,
            "number": number,
            "report_id": span.report,
            "start": span.start,
            "end": span.end,
            "text": span.text,
            "stance": span.stance,
            "scores": asdict(span.scores),
            "title": sources[span.report].title,
            "url": sources[span.report].url,
            "published": sources[span.report].published,
        }
        for number, span in enumerate(finding.evidence, start=1)
    ]
