"""Accepting claims, and running them again."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import Claim, InputError, clean_claim_text
from claimdesk.services.desk import Desk
from claimdesk.storage import arrivals, claims, jobs

CLAIMS_PER_TRANSACTION = 1_000


@dataclass(frozen=True, slots=True)
class Acceptance:
    added_keys: list[int]
    # By position in the input. The other claims not added were stored already.
    refusals: dict[int, str]


def new_claim_id() -> str:
    """Unguessable, because a visitor's link to a result is only its id."""
    return f"c-{secrets.token_hex(12)}"


def submit(desk: Desk, claim: Claim, **columns: Any) -> str:
    """Queue one claim ahead of all bulk work, and return its id."""
    claim_id = claim.id or new_claim_id()
    claim = replace(claim, id=claim_id, text=clean_claim_text(claim.text))
    with desk.database.write() as connection:
        acceptance = accept(connection, [claim], urgent=True, **columns)
    if acceptance.refusals:
        raise InputError(acceptance.refusals[0])
    desk.wake()
    return claim_id


def accept(
    connection: sa.Connection,
    new: Sequence[Claim],
    *,
    urgent: bool,
    turn: int | None = None,
    **columns: Any,
) -> Acceptance:
    """Store and queue claims that have ids. The caller commits, and then wakes the workers."""
    keys = claims.insert_new(connection, new, **columns)
    jobs.enqueue(connection, keys, urgent=urgent, turn=turn)
    arrivals.admit(connection, keys)
    if len(keys) == len(new):
        return Acceptance(keys, {})
    stored = claims.by_id(connection, [str(claim.id) for claim in new])
    refusals = {
        position: id_taken(str(claim.id))
        for position, claim in enumerate(new)
        if not _is_same_claim(claim, stored[str(claim.id)])
    }
    return Acceptance(keys, refusals)


def id_taken(claim_id: str) -> str:
    return f"The id {claim_id!r} already belongs to a different claim."


def run_again(desk: Desk, claim_keys: Sequence[int]) -> None:
    """Verify claims afresh. Their earlier runs are kept."""
    for some in chunked(claim_keys, CLAIMS_PER_TRANSACTION):
        with desk.database.write() as connection:
            jobs.requeue(connection, some, urgent=len(claim_keys) == 1)
    desk.wake()


def _is_same_claim(claim: Claim, row: sa.Row[Any]) -> bool:
    report_ids = None if claim.reports is None else list(claim.reports)
    return (claim.text, report_ids) == (row.text, row.report_ids)
