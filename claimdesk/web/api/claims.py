"""Submitting, reading, listing and exporting claims."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from flask import Response, g

from claimdesk.domain import Claim, Conflict, InputError, Role
from claimdesk.intake.claims import claim_from
from claimdesk.intake.limits import MEGABYTE
from claimdesk.services import submission
from claimdesk.services.results import results_of
from claimdesk.services.review_records import IS_PUBLISHED
from claimdesk.storage import claims
from claimdesk.storage.tables import core
from claimdesk.web.access import find_visible, requires, visible_claims
from claimdesk.web.api import claim_shapes as shapes
from claimdesk.web.api.gate import api_blueprint, takes_bytes
from claimdesk.web.api.retries import idempotent
from claimdesk.web.api.shapes import PageQuery, page_of
from claimdesk.web.context import current_desk
from claimdesk.web.downloads import FILE_TYPES, download, result_filter

blueprint = api_blueprint("claims")

EXPORT_REPLIES: dict[Any, Any] = {
    200: {"description": "The file.", "content": {t.media_type: {} for t in FILE_TYPES.values()}},
    404: "There is no such batch.",
}


@blueprint.post("/claims")
@requires(Role.SUBMITTER)
@blueprint.input(shapes.NewClaim, arg_name="body")
@blueprint.output(shapes.Result, 202, "The claim as it stands.")
@idempotent
def submit_claim(body: shapes.NewClaim) -> dict[str, Any]:
    """Submit a claim

    Read it until its `status` is `done` or `failed`, or add a webhook.
    """
    (outcome,) = _accept([_claim(body, 0)])
    if outcome["error"]:
        raise Conflict(outcome["error"])
    return _result(outcome["id"])


@blueprint.post("/bulk/claims")
@requires(Role.SUBMITTER)
@takes_bytes(8 * MEGABYTE)
@blueprint.input(shapes.NewClaims, arg_name="body")
@blueprint.output(shapes.Outcomes, 202, "What became of each claim.")
@idempotent
def submit_claims(body: shapes.NewClaims) -> dict[str, Any]:
    """Submit up to 1,000 claims

    A claim that is empty, too long or under a taken id is refused, and the others are kept.
    """
    outcomes: dict[int, dict[str, Any]] = {}
    good: dict[int, Claim] = {}
    for position, sent in enumerate(body.claims):
        try:
            good[position] = _claim(sent, position)
        except InputError as error:
            sent_id = None if sent.id is None else str(sent.id)
            outcomes[position] = {"id": sent_id, "outcome": "refused", "error": str(error)}
    outcomes |= zip(good, _accept(list(good.values())), strict=True)
    items = [outcome for _, outcome in sorted(outcomes.items())]
    counts = Counter(item["outcome"] for item in items)
    return {name: counts[name] for name in ("added", "known", "refused")} | {"items": items}


@blueprint.get("/claims")
@requires(Role.SUBMITTER)
@blueprint.input(shapes.ClaimsQuery, "query", arg_name="query")
@blueprint.output(shapes.ResultPage)
@blueprint.doc(responses=[404])
def list_claims(query: shapes.ClaimsQuery) -> dict[str, Any]:
    """List claims

    In the order submitted. A submitter gets only their own.
    """
    conditions = [visible_claims(), *query.claim_filter().conditions(current_desk())]
    with current_desk().database.read() as connection:
        rows = claims.page(
            connection,
            conditions,
            after=query.after,
            limit=query.limit + 1,
            newest_first=query.newest_first,
        )
        return page_of(rows, query.limit, lambda page: _results(connection, page))


@blueprint.get("/claims/<id:claim_id>")
@requires(Role.SUBMITTER)
@blueprint.output(shapes.Result)
def read_claim(claim_id: str) -> dict[str, Any]:
    """Read a claim and its result"""
    return _result(claim_id)


@blueprint.get("/verdicts")
@requires(Role.SUBMITTER)
@blueprint.input(PageQuery, "query", arg_name="query")
@blueprint.output(shapes.VerdictPage)
def list_verdicts(query: PageQuery) -> dict[str, Any]:
    """List published verdicts

    What people have decided and published, whoever submitted the claim. Newest claim first.
    """
    with current_desk().database.read() as connection:
        rows = claims.page(
            connection, [IS_PUBLISHED], after=query.after, limit=query.limit + 1, newest_first=True
        )
        return page_of(rows, query.limit, lambda page: _publications(connection, page))


@blueprint.get("/export")
@requires(Role.SUBMITTER)
@blueprint.input(shapes.ExportQuery, "query", arg_name="query")
@blueprint.doc(responses=EXPORT_REPLIES)
def export_claims(query: shapes.ExportQuery) -> Response:
    """Export claims as a file

    Streamed. `claimreview` holds only the verdicts that a person has published.
    """
    return download(query.format, query.claim_filter(), bom=query.bom)


def _claim(sent: shapes.NewClaim, position: int) -> Claim:
    known = {name: getattr(sent, name) for name in ("id", "title", "speaker", "url", "reports")}
    metadata = (sent.model_extra or {}) | (sent.metadata or {})
    claim = claim_from(known | {"text": sent.claim}, metadata, sent.date)
    made_id = hashlib.blake2b(f"{g.seed} {position}".encode(), digest_size=12).hexdigest()
    return replace(claim, id=claim.id or f"c-{made_id}")


def _accept(new: Sequence[Claim]) -> list[dict[str, Any]]:
    """Queue claims beside the imports. Only a person at the form goes ahead of those."""
    ids = [str(claim.id) for claim in new]
    with current_desk().database.write() as connection:
        accepted = submission.accept(connection, new, urgent=False, submitter_key=g.user.key)
        query = sa.select(*core.claims.c["id", "key"]).where(core.claims.c.id.in_(ids))
        visible = {row.id: row.key for row in connection.execute(query.where(visible_claims()))}
    current_desk().wake()
    added = set(accepted.added_keys)
    outcomes = []
    for position, claim_id in enumerate(ids):
        error = accepted.refusals.get(position)
        # Guessing the text of another person's claim must look like any other clash.
        if claim_id not in visible:
            error = submission.id_taken(claim_id)
        outcome = "refused" if error else "added" if visible[claim_id] in added else "known"
        if outcome == "added":
            added.remove(visible[claim_id])
        outcomes.append({"id": claim_id, "outcome": outcome, "error": error})
    return outcomes


def _result(claim_id: str) -> dict[str, Any]:
    with current_desk().database.read() as connection:
        return _results(connection, [find_visible(connection, claim_id)])[0]


def _results(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> list[dict[str, Any]]:
    return list(map(result_filter(), results_of(connection, rows)))


def _publications(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> list[dict[str, Any]]:
    return [
        {name: result[name] for name in shapes.ClaimAsMade.model_fields} | published
        for result in results_of(connection, rows)
        if (published := result["review"]["published"])
    ]
