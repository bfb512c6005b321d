"""Finding stored claims that resemble a text: BM25 and nearest vectors, then a learned ranking."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from claimdesk.domain import Lookalike, Matcher, Query
from claimdesk.services.desk import Desk
from claimdesk.services.documents import claim_document
from claimdesk.storage import vectors
from claimdesk.storage.tables.core import claims

SEARCHED = 100
SHORTLISTED_BY_SEARCH = 8
SHORTLISTED_BY_VECTOR = 5
# How much cosine one e-fold of BM25 rank is worth when the shortlist is cut.
RANK_DISCOUNT = 0.04
# Below this score, most matches share only a name or a topic. benchmarks/matching.py measures it.
CLOSE_SCORE = 8
# Older claims are still found by their words.
VECTORS_SCANNED = 100_000
CLAIMS_PER_STEP = 500
CLAIMS_PER_INDEX_COMMIT = 10_000

_LINK_OR_PLACEHOLDER = re.compile(r"(?:https?://|pic\.twitter\.com/)\S+|@user\b")
_TAG = re.compile(r"[#@](\w+)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|_")


@dataclass(frozen=True, slots=True)
class Match:
    key: int
    id: str
    score: float


def plain_words(post: str) -> str:
    """A post without its links, and with #JoinedWords taken apart."""
    text = _TAG.sub(
        lambda tag: " " + _WORD_BREAK.sub(" ", tag[1]), _LINK_OR_PLACEHOLDER.sub(" ", post)
    )
    return " ".join(text.split()) or post


def index_pending_claims(desk: Desk) -> None:
    pending = sa.select(*claims.c["key", "text", "title"]).where(claims.c.unindexed.is_not(None))
    while True:
        with desk.database.read() as connection:
            rows = connection.execute(pending.limit(CLAIMS_PER_INDEX_COMMIT)).all()
        if not rows:
            return
        desk.claim_index.add(map(claim_document, rows))
        with desk.database.write() as connection:
            indexed = claims.c.key.in_([row.key for row in rows])
            connection.execute(claims.update().where(indexed).values(unindexed=None))


def embed_some_claims(desk: Desk, matcher: Matcher) -> int:
    """Give vectors to some of the claims that lack one, and return how many."""
    with desk.database.read() as connection:
        rows = vectors.lacking(connection, CLAIMS_PER_STEP)
    return len(_embed(desk, matcher, rows))


class ClaimFinder:
    """Answers for the claims that were stored when it was made."""

    def __init__(self, desk: Desk, matcher: Matcher) -> None:
        self._desk, self._matcher = desk, matcher
        index_pending_claims(desk)
        with desk.database.read() as connection:
            rows = vectors.newest(connection, VECTORS_SCANNED)
        self._keys = np.array([row.claim_key for row in rows])
        self._vectors = _unit_vectors([row.vector for row in rows]) if rows else None

    def find(self, text: str, own_id: str | None = None, *, weak: bool = False) -> list[Match]:
        """The claims close to a text, best first, and with `weak` the looser leads after them.

        A text never matches its own stored row.
        """
        rows, lookalikes = self.shortlist(text, own_id)
        scores = self._matcher.score(plain_words(text), lookalikes)
        matches = [Match(row.key, row.id, score) for row, score in zip(rows, scores, strict=True)]
        least = 0 if weak else CLOSE_SCORE
        return sorted((m for m in matches if m.score > least), key=lambda match: -match.score)

    def shortlist(
        self, text: str, own_id: str | None = None
    ) -> tuple[list[sa.Row[Any]], list[Lookalike]]:
        words = plain_words(text)
        [query] = _unit_vectors(self._matcher.embed([words]))
        [hits] = self._desk.claim_index.search([Query(words, SEARCHED)])
        rank = {int(key): position for position, key in enumerate(hits)}
        nearest = self._nearest(query)
        with self._desk.database.read() as connection:
            found = vectors.of_claims(connection, {*rank, *nearest})
        rows = {row.key: row for row in found if (row.id, row.text) != (own_id, text)}
        if not rows:
            return [], []
        new = _embed(self._desk, self._matcher, [row for row in found if row.vector is None])
        cosines = _unit_vectors([row.vector or new[key] for key, row in rows.items()]) @ query
        cosine = dict(zip(rows, cosines.tolist(), strict=True))
        by_search = sorted(
            (key for key in rank if key in rows),
            key=lambda key: RANK_DISCOUNT * math.log1p(rank[key]) - cosine[key],
        )
        keys = dict.fromkeys(by_search[:SHORTLISTED_BY_SEARCH] + [k for k in nearest if k in rows])
        return [rows[key] for key in keys], [
            Lookalike(_titled(rows[key]), cosine[key], rank.get(key, SEARCHED)) for key in keys
        ]

    def _nearest(self, query: np.ndarray) -> list[int]:
        if self._vectors is None:
            return []
        return self._keys[np.argsort(-(self._vectors @ query))[:SHORTLISTED_BY_VECTOR]].tolist()


def _embed(desk: Desk, matcher: Matcher, rows: Sequence[sa.Row[Any]]) -> dict[int, bytes]:
    if not rows:
        return {}
    embedded = matcher.embed([_titled(row) for row in rows])
    new = {row.key: vector for row, vector in zip(rows, embedded, strict=True)}
    with desk.database.write() as connection:
        vectors.store(connection, new)
    return new


def _titled(row: sa.Row[Any]) -> str:
    return plain_words(f"{row.title}. {row.text}" if row.title else row.text)


def _unit_vectors(packed: Sequence[bytes]) -> np.ndarray:
    matrix = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1).astype(np.float32)
    matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
    return matrix
