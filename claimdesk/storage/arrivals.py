"""How new claims and new runs enter the review queue. Both work on whole batches."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Stance, Verdict
from claimdesk.storage import history, reviews
from claimdesk.storage.reviews import Row, State
from claimdesk.storage.tables import review as tables
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.core import claims, spans

_FRESH = {
    "state": State.OPEN,
    "returned": False,
    "copies": 1,
    "confidence": None,
    "conflicting": False,
}


def admit(connection: sa.Connection, claim_keys: Sequence[int]) -> None:
    """Give new claims their review rows, each joined to the first claim identical to it."""
    if not claim_keys:
        return
    columns = claims.c["key", "id", "text", "title", "speaker", "date", "report_ids", "batch_key"]
    query = sa.select(*columns).where(claims.c.key.in_(claim_keys)).order_by(claims.c.key)
    new = [(claim, fingerprint(claim)) for claim in connection.execute(query)]
    earlier = _lock_earlier(connection, {mark for _, mark in new})
    first = {mark: review.claim_key for mark, review in earlier.items()}
    leaders = [first.setdefault(mark, claim.key) for claim, mark in new]
    sizes, now = Counter(leaders), utc_now()
    rows = []
    for (claim, mark), leader in zip(new, leaders, strict=True):
        row: dict[str, Any] = _FRESH | {
            "claim_key": claim.key,
            "merged_into": None if leader == claim.key else leader,
            "copies": sizes.get(claim.key, 1),
            "batch_key": claim.batch_key,
            "created_at": now,
            "fingerprint": mark,
            "search_text": searchable(claim.text, claim.title, claim.speaker, claim.id),
        }
        rows.append(row | reviews.place_in_queue(row))
    connection.execute(tables.reviews.insert(), rows)
    grown = {review.claim_key: review for review in earlier.values()}
    reviews.change(
        connection, [(row, {"copies": row.copies + sizes[key]}) for key, row in grown.items()]
    )
    joined = [row["claim_key"] for row in rows if row["merged_into"] is not None]
    history.record(connection, joined, None, "joined this to an identical claim")


def note_runs(connection: sa.Connection, claim_keys: Sequence[int]) -> None:
    """Take in the runs just finished. One that disagrees with a person returns its claim."""
    if not claim_keys:
        return

    def has(stance: Stance) -> sa.Exists:
        return sa.exists().where(spans.c.run_key == claims.c.run_key, spans.c.stance == stance)

    both_sides = (has(Stance.SUPPORTS) & has(Stance.REFUTES)).label("both_sides")
    query = sa.select(*claims.c["key", "verdict", "confidence"], both_sides)
    results = {
        row.key: row for row in connection.execute(query.where(claims.c.key.in_(claim_keys)))
    }
    changes, now = [], utc_now()
    for key, review in reviews.lock(connection, claim_keys).items():
        run = results[key]
        values = {
            "suggested": run.verdict,
            "confidence": run.confidence,
            "conflicting": bool(run.both_sides) or run.verdict == Verdict.MIXED,
            "run_at": now,
            "returned": review.decided not in (None, run.verdict),
        }
        changes.append((review, values))
    reviews.change(connection, changes)
    returned = [review.claim_key for review, values in changes if values["returned"]]
    why = "A new run disagrees with the decision."
    history.record(connection, returned, None, "returned this to the queue", reason=why)


def fingerprint(claim: Row) -> str:
    """The same words from another speaker, day or set of reports may earn another verdict."""
    words = unicodedata.normalize("NFC", claim.text).split()
    limits = claim.report_ids and sorted(claim.report_ids)
    identity = json.dumps([words, claim.speaker, str(claim.date), limits])
    return hashlib.blake2b(identity.encode(), digest_size=16).hexdigest()


def searchable(*texts: str | None) -> str:
    """Folded here, because SQLite ignores case only in ASCII."""
    folded = unicodedata.normalize("NFKC", " ".join(filter(None, texts))).casefold()
    return folded.replace("’", "'")


def _lock_earlier(connection: sa.Connection, marks: Collection[str]) -> Mapping[str, Row]:
    """The review that stands for each fingerprint already stored."""
    table = tables.reviews
    firsts = sa.select(sa.func.min(table.c.claim_key)).where(table.c.fingerprint.in_(marks))
    first_keys = connection.scalars(firsts.group_by(table.c.fingerprint)).all()
    leader = sa.func.coalesce(table.c.merged_into, table.c.claim_key)
    query = sa.select(table.c.fingerprint, leader).where(table.c.claim_key.in_(first_keys))
    while first_keys:
        leaders = dict(connection.execute(query).all())
        locked = reviews.lock(connection, set(leaders.values()))
        # Otherwise a moderator merged one of them between those two statements.
        if all(review.merged_into is None for review in locked.values()):
            return {mark: locked[key] for mark, key in leaders.items()}
    return {}
