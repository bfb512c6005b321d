"""Everything that the review screen shows around a claim's dossier."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sa

from claimdesk.services import merging
from claimdesk.services.dossier import Dossier, Exhibit
from claimdesk.services.passages import Passage, passage
from claimdesk.services.similar import similar_claims
from claimdesk.storage import history, locks, reports, review_queue, reviews
from claimdesk.storage.reviews import Row
from claimdesk.storage.tables import core
from claimdesk.storage.tables import review as tables

CONTEXT_CHARACTERS = 160
MEMBERS_SHOWN = 10
HISTORY_SHOWN = 50
SIMILAR_SHOWN = 5
READER_CHARACTERS = 100_000
_ABOUT = tuple(core.reports.c["id", "title", "url", "published"])


@dataclass(frozen=True, slots=True)
class Surroundings:
    line: Row
    tags: list[str]
    holder: Row | None
    passages: list[Passage]
    unused_reports: list[Row]
    published: Row | None
    leader: Row | None
    members: Sequence[Row]
    similar: list[Row]
    history: Sequence[Row]


@dataclass(frozen=True, slots=True)
class Reading:
    """A stretch of a report, cut where spans begin and end. A piece has its span's stance."""

    report: Row
    start: int
    pieces: list[tuple[str, str | None]]
    next_start: int | None


def surroundings(connection: sa.Connection, dossier: Dossier) -> Surroundings:
    key, review = dossier.key, dossier.review
    published = reviews.decisions_by_key(connection, [review.published_key])
    leaders = review_queue.rows(connection, [review.merged_into] if review.merged_into else [])
    return Surroundings(
        line=review_queue.rows(connection, [key])[0],
        tags=review_queue.tags_of(connection, [key])[key],
        holder=locks.holders(connection, [key]).get(key),
        passages=[passage(connection, e, CONTEXT_CHARACTERS) for e in dossier.exhibits],
        unused_reports=_unused_reports(connection, dossier),
        published=published.get(review.published_key),
        leader=leaders[0] if leaders else None,
        members=merging.members(connection, review, MEMBERS_SHOWN),
        similar=_similar(connection, review),
        history=history.newest(connection, tables.history.c.claim_key == key, limit=HISTORY_SHOWN),
    )


def reading(
    connection: sa.Connection, report_id: str, start: int, exhibits: Sequence[Exhibit]
) -> Reading | None:
    about = reports.rows_by_id(connection, [report_id], *_ABOUT)
    excerpt = reports.excerpt(connection, report_id, start, READER_CHARACTERS + 1)
    if not about or excerpt is None:
        return None
    text = excerpt.text[:READER_CHARACTERS]
    marked = [
        (e.start - start, e.end - start, e.stance)
        for e in exhibits
        if e.report_id == report_id and not e.rejected and e.start >= start
        if text[e.start - start : e.end - start] == e.text
    ]
    cuts = sorted({0, len(text), *(edge for span in marked for edge in span[:2])})
    pieces = [
        (text[left:right], next((stance for a, b, stance in marked if a <= left < b), None))
        for left, right in pairwise(cuts)
    ]
    return Reading(about[0], start, pieces, start + len(text) if text != excerpt.text else None)


def _unused_reports(connection: sa.Connection, dossier: Dossier) -> list[Row]:
    used = {exhibit.report_id for exhibit in dossier.exhibits}
    read = [*(dossier.claim.attached_ids or ()), *(dossier.run.reports_read if dossier.run else ())]
    ids = [report_id for report_id in dict.fromkeys(read) if report_id not in used]
    found = {row.id: row for row in reports.rows_by_id(connection, ids, *_ABOUT)}
    return [found[report_id] for report_id in ids if report_id in found]


def _similar(connection: sa.Connection, review: Row) -> list[Row]:
    """Each match as the claim that stands for it, once."""
    matches = [claim.key for claim in similar_claims(connection, review.claim_key)]
    standing = reviews.standing(connection, matches)
    leaders = dict.fromkeys(standing[key].claim_key for key in matches if key in standing)
    others = [key for key in leaders if key not in (review.claim_key, review.merged_into)]
    return review_queue.rows(connection, others[:SIMILAR_SHOWN])
