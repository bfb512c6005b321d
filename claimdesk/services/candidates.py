"""Choosing the reports that the models will read for each claim."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Query
from claimdesk.intake.stories import distinct_stories
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import index_pending_reports
from claimdesk.services.sources import Sources
from claimdesk.storage import reports
from claimdesk.storage.jobs import Candidates
lazy from claimdesk.services.live_lookup import look_up

# How much further to search when copies of one story have taken other reports' places.
WIDER_SEARCH = 5


def claims_per_lease(desk: Desk) -> int:
    """A live lookup takes seconds, and a claim from the form must not wait behind many."""
    with desk.database.read() as connection:
        return 1 if Sources.load(connection).any_live else desk.settings.batch_size


def find_candidates(desk: Desk, claims: Sequence[sa.Row[Any]]) -> list[Candidates]:
    """One search for the whole batch. An outage raises Unavailable; it never finds nothing."""
    named = {report_id for claim in claims for report_id in claim.report_ids or ()}
    with desk.database.read() as connection:
        sources = Sources.load(connection)
        stored = {row.id: row for row in reports.rows_by_id(connection, named, *reports.ORIGIN)}
    searched = [claim for claim in claims if claim.report_ids is None]
    hits = dict(zip((c.key for c in searched), _search(desk, sources, searched), strict=True))
    found = []
    for claim in claims:
        chosen = hits[claim.key] if claim.key in hits else _named(sources, claim, stored)
        ids = dict.fromkeys([*(claim.attached_ids or ()), *chosen.report_ids])
        found.append(Candidates(list(ids), chosen.notice))
    return found


def _search(desk: Desk, sources: Sources, claims: Sequence[sa.Row[Any]]) -> list[Candidates]:
    notices: list[str | None] = [None] * len(claims)
    if claims and sources.any_live:
        notices = look_up(desk, sources, [claim.text for claim in claims])
    with desk.database.read() as connection:
        if not claims or not reports.any_stored(connection):
            return [Candidates([], notice) for notice in notices]
    index_pending_reports(desk)
    queries = [
        Query(
            claim.text,
            published_by=_latest(sources, claim),
            blocked_domains=sources.blocked_domains,
        )
        for claim in claims
    ]
    hits = desk.report_index.search(queries)
    distinct = _without_copies(desk, queries, hits)
    crowded = [n for n, q in enumerate(queries) if len(distinct[n]) < q.limit == len(hits[n])]
    if crowded:
        wider = [replace(queries[n], limit=queries[n].limit * WIDER_SEARCH) for n in crowded]
        more = _without_copies(desk, wider, desk.report_index.search(wider))
        for n, ids in zip(crowded, more, strict=True):
            distinct[n] = ids[: queries[n].limit]
    return [Candidates(ids, notice) for ids, notice in zip(distinct, notices, strict=True)]


def _without_copies(desk: Desk, queries: Sequence[Query], hits: list[list[str]]) -> list[list[str]]:
    """Only reports that share a stored mark are read and compared."""
    with desk.database.read() as connection:
        marks = reports.story_marks(connection, {i for ids in hits for i in ids})
        distinct = []
        for query, found in zip(queries, hits, strict=True):
            ids = [i for i in found if i in marks]
            counts = Counter(mark for i in ids for mark in marks[i])
            suspects = [i for i in ids if any(counts[mark] > 1 for mark in marks[i])]
            texts = reports.by_id(connection, suspects)
            kept = distinct_stories(query.text, (texts[i] for i in suspects if i in texts))
            copies = set(suspects) - {report.id for report in kept}
            distinct.append([i for i in ids if i not in copies])
    return distinct


def _named(sources: Sources, claim: sa.Row[Any], stored: Mapping[str, sa.Row[Any]]) -> Candidates:
    latest = _latest(sources, claim) or dt.date.max
    absent = [i for i in claim.report_ids if i not in stored]
    barred = [
        row.id
        for row in (stored[i] for i in claim.report_ids if i in stored)
        if sources.blocks(row.url) or (row.published or latest) > latest
    ]
    notices = [
        f"The claim names reports that are {what}: {', '.join(ids[:5])}"
        + (" and others." if len(ids) > 5 else ".")
        for what, ids in (("not stored", absent), ("blocked or later than its date", barred))
        if ids
    ]
    left_out = {*absent, *barred}
    return Candidates([i for i in claim.report_ids if i not in left_out], " ".join(notices) or None)


def _latest(sources: Sources, claim: sa.Row[Any]) -> dt.date | None:
    return claim.date if sources.published_by_claim_date else None
