"""People's decisions as other systems read them: the `review` field, and ClaimReview."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from claimdesk.domain import Verdict
from claimdesk.services.policy import Policy
from claimdesk.storage import reviews
from claimdesk.storage.reviews import Row
from claimdesk.storage.tables import core
from claimdesk.storage.tables import review as tables

Record = dict[str, Any]

_PUBLISHED = sa.select(tables.reviews.c.claim_key).where(
    tables.reviews.c.slug.is_not(None), tables.reviews.c.published_key.is_not(None)
)
# Conditions on `claims`. A merged claim has its leader's verdict, but no page of its own.
IS_PUBLISHED = core.claims.c.key.in_(_PUBLISHED)
_merged = tables.reviews.alias()
HAS_PUBLISHED_VERDICT = core.claims.c.key.in_(
    _PUBLISHED.union_all(
        sa.select(_merged.c.claim_key).where(
            _merged.c.merged_into.is_not(None), _merged.c.merged_into.in_(_PUBLISHED)
        )
    )
)
# Lacking evidence is no point on a scale from false to true.
RATING_VALUES = {Verdict.REFUTED: 1, Verdict.MIXED: 2, Verdict.SUPPORTED: 3}


def review_records(connection: sa.Connection, claim_keys: Sequence[int]) -> dict[int, Record]:
    """The `review` field of each claim that a person has decided, drafts included."""
    decided = {
        key: review
        for key, review in reviews.standing(connection, claim_keys).items()
        if review.decision_key is not None
    }
    decisions = reviews.decisions_by_key(
        connection, {key for r in decided.values() for key in (r.decision_key, r.published_key)}
    )
    events = reviews.publications_of(connection, {r.claim_key for r in decided.values() if r.slug})
    records = {}
    for key, review in decided.items():
        decision = decisions[review.decision_key]
        published = decisions.get(review.published_key)
        records[key] = {
            "state": review.state,
            **_ruling(decision),
            "reason": decision.reason,
            "decided_by": decision.name,
            "decided_at": _time(decision),
            "merged_into": None if review.claim_key == key else review.id,
            "published": published and _published(review, published, events[review.claim_key]),
        }
    return records


def without_drafts(result: Record) -> Record:
    """A result as its submitter may see it: `review` holds only what is published."""
    published = result["review"] and result["review"]["published"]
    if not published:
        return result | {"review": None}
    ruling = {name: published[name] for name in ("verdict", "rating", "explanation", "evidence")}
    return result | {"review": {"state": reviews.State.PUBLISHED, **ruling, "published": published}}


def claim_reviews(connection: sa.Connection, claims: Sequence[Row], site: str) -> list[Record]:
    """schema.org ClaimReview for those of these claims that are published, in order."""
    records = review_records(connection, [claim.key for claim in claims])
    author = {"@type": "Organization", "name": Policy.load(connection).desk_name, "url": site}
    return [
        _claim_review(claim, record["published"], author, site.rstrip("/"))
        for claim in claims
        if (record := records.get(claim.key)) and record["published"] and not record["merged_into"]
    ]


def _ruling(decision: Row) -> Record:
    return {
        "verdict": decision.verdict,
        "rating": decision.rating,
        "explanation": decision.explanation,
        "evidence": decision.evidence,
    }


def _published(review: Row, decision: Row, events: Sequence[Row]) -> Record:
    return {
        **_ruling(decision),
        "path": f"/verdicts/{review.slug}",
        "published_at": _time(events[0]),
        "updated_at": _time(events[-1]),
        "correction": events[-1].note,
    }


def _time(row: Row) -> str:
    return row.created_at.isoformat(timespec="seconds")


def _claim_review(claim: Row, published: Record, author: Record, site: str) -> Record:
    rating = {
        "@type": "Rating",
        "alternateName": published["rating"],
        "ratingExplanation": published["explanation"],
    }
    if value := RATING_VALUES.get(published["verdict"]):
        rating |= {"ratingValue": value, "worstRating": 1, "bestRating": 3}
    item = {
        "@type": "Claim",
        "author": claim.speaker and {"@type": "Person", "name": claim.speaker},
        "datePublished": claim.date and claim.date.isoformat(),
        "appearance": claim.url and {"@type": "CreativeWork", "url": claim.url},
    }
    return {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "url": site + published["path"],
        "claimReviewed": claim.text,
        "datePublished": published["published_at"],
        "dateModified": published["updated_at"],
        "author": author,
        "itemReviewed": {name: value for name, value in item.items() if value},
        "reviewRating": rating,
    }
