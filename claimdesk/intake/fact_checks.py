"""Claims out of published fact checks: schema.org ClaimReview and Google's Fact Check Tools."""

import re
from collections.abc import Iterator
from typing import Any

from claimdesk.domain import RowError
from claimdesk.intake.json_files import Item, parse_item
from claimdesk.intake.limits import MAX_NESTING
from claimdesk.intake.markup import parse_html, plain_line, unescape

CONTAINERS = ("@graph", "dataFeedElement", "item", "itemListElement", "mainEntity", "review")
WRAPPING = re.compile(
    r"^\s*(?://\s*|/\*)?(?:<!--|<!\[CDATA\[)(?:\*/)?|(?://|/\*)? ?(?:-->|\]\]>)(?:\*/)?$"
)


def json_ld_blocks(page: str) -> Iterator[Item | RowError]:
    """Yield the blocks of a page that mention a ClaimReview; a fault in another is not ours."""
    scripts = parse_html(page).iter("script")
    blocks = (s.text or "" for s in scripts if "ld+json" in s.get("type", "").lower())
    for row, block in enumerate((block for block in blocks if "ClaimReview" in block), 1):
        yield parse_item(row, WRAPPING.sub("", block.strip()).strip().removesuffix(";"))


def is_fact_check_markup(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "claim" in value:
        return False
    if "claimReviewed" in value or isinstance(value.get("claimReview"), list):
        return True
    is_googles = {"text", "claimant"} <= value.keys() <= {"text", "claimant", "claimDate"}
    return "@type" in value or "@graph" in value or is_googles


def checked_claims(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """Yield each reviewed claim's fields. The rating is metadata, under the publisher's name."""
    if depth > MAX_NESTING:
        return
    if isinstance(value, list):
        for item in value:
            yield from checked_claims(item, depth + 1)
    elif not isinstance(value, dict):
        return
    elif "claimReviewed" in value or "ClaimReview" in str(value.get("@type")):
        yield _present(_from_claim_review(value))
    elif "claimReview" in value or "claimant" in value:
        yield _present(_from_google(value))
    else:
        for key in CONTAINERS:
            yield from checked_claims(value.get(key), depth + 1)


def _from_claim_review(review: dict[str, Any]) -> dict[str, Any]:
    claim = _node(review.get("itemReviewed"))
    rating = _node(review.get("reviewRating"))
    return {
        "claim": _line(review.get("claimReviewed")),
        "id": _line(review.get("identifier"), "value"),
        "title": _line(review.get("name") or review.get("headline")),
        "speaker": _line(claim.get("author"), "name"),
        "date": _line(claim.get("datePublished")),
        "url": _link(claim.get("firstAppearance") or claim.get("appearance") or claim.get("url")),
        "publisher": _line(review.get("publisher") or review.get("author"), "name"),
        "publisher_rating": _line(rating.get("alternateName") or rating.get("ratingValue")),
        "publisher_url": _link(review.get("url")),
        "publisher_date": _line(review.get("datePublished")),
    }


def _from_google(claim: dict[str, Any]) -> dict[str, Any]:
    reviews = claim.get("claimReview")
    first, *others = reviews if isinstance(reviews, list) and reviews else [{}]
    return {
        "claim": _line(claim.get("text")),
        "id": claim.get("id"),
        "title": _line(_node(first).get("title")),
        "speaker": _line(claim.get("claimant")),
        "date": _line(claim.get("claimDate")),
        **_google_review(_node(first)),
        "other_reviews": [_google_review(_node(review)) for review in others],
    }


def _google_review(review: dict[str, Any]) -> dict[str, Any]:
    publisher = _node(review.get("publisher"))
    return {
        "publisher": _line(publisher.get("name") or publisher.get("site")),
        "publisher_rating": _line(review.get("textualRating")),
        "publisher_url": _link(review.get("url")),
        "publisher_date": _line(review.get("reviewDate")),
    }


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value or name == "claim"}


def _first(value: Any) -> Any:
    """JSON-LD allows a list wherever it allows one value."""
    return value[0] if isinstance(value, list) and value else value


def _node(value: Any) -> dict[str, Any]:
    return node if isinstance(node := _first(value), dict) else {}


def _scalar(value: Any, key: str) -> str:
    value = _first(_node(value).get(key) or value)
    return str(value) if isinstance(value, str | int | float) else ""


def _line(value: Any, key: str = "@value") -> str:
    return plain_line(_scalar(value, key))


def _link(value: Any) -> str:
    return unescape(_scalar(value, "url")).strip()
