"""Choosing the reports that the models will read for each claim."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Query
from claimdesk.services.desk import Desk
from claimdesk.services.indexing import index_pending_reports
from claimdesk.storage import reports
from claimdesk.storage.jobs import Candidates


def find_candidates(desk: Desk, claims: Sequence[sa.Row[Any]]) -> list[Candidates]:
    """One search for the whole batch. An outage raises Unavailable; it never finds nothing."""
    searched = [claim for claim in claims if claim.report_ids is None]
    hits = dict(zip((claim.key for claim in searched), _search(desk, searched), strict=True))
    named = {report_id for claim in claims for report_id in claim.report_ids or ()}
    with desk.database.read() as connection:
        missing = named - reports.existing(connection, named)
    found = []
    for claim in claims:
        ids = [*(claim.attached_ids or ()), *hits.get(claim.key, claim.report_ids)]
        found.append(Candidates(list(dict.fromkeys(ids)), _missing_notice(claim, missing)))
    return found


def _search(desk: Desk, claims: Sequence[sa.Row[Any]]) -> list[list[str]]:
    with desk.database.read() as connection:
        if not claims or not reports.any_stored(connection):
            return [[] for _ in claims]
    index_pending_reports(desk)
    return desk.report_index.search([Query(claim.text) for claim in claims])


def _missing_notice(claim: sa.Row[Any], missing: set[str]) -> str | None:
    absent = [report_id for report_id in claim.report_ids or () if report_id in missing]
    if not absent:
        return None
    listed = ", ".join(absent[:5]) + (" and others" if len(absent) > 5 else "")
    return f"The claim names reports that are not stored: {listed}."
