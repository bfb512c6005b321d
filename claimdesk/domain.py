"""The values that every layer shares, and the protocols between the layers."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

MAX_CLAIM_CHARACTERS = 2_000
MAX_ID_CHARACTERS = 255


class ClaimdeskError(Exception):
    """A failure whose message is a sentence for the user."""


class InputError(ClaimdeskError):
    """The user's text or file cannot be accepted as it is."""


class NotFound(ClaimdeskError):
    """No stored item has the given id."""


class Conflict(InputError):
    """The request is sound, but clashes with what is stored or under way."""


class Unavailable(ClaimdeskError):
    """A server or a model is out of reach for now. Claims wait; they do not fail."""


class Verdict(StrEnum):
    SUPPORTED = "supported"
    REFUTED = "refuted"
    MIXED = "mixed"
    NOT_ENOUGH_EVIDENCE = "not_enough_evidence"


class Stance(StrEnum):
    SUPPORTS = "supports"
    REFUTES = "refutes"
    NEUTRAL = "neutral"


class Status(StrEnum):
    QUEUED = "queued"
    RETRIEVING = "retrieving"
    VERIFYING = "verifying"
    DONE = "done"
    FAILED = "failed"


class Role(StrEnum):
    SUBMITTER = "submitter"
    MODERATOR = "moderator"
    ADMIN = "admin"


class Event(StrEnum):
    """What a webhook can be told about a claim."""

    READY = "verdict.ready"
    PUBLISHED = "verdict.published"
    CORRECTED = "verdict.corrected"
    WITHDRAWN = "verdict.withdrawn"
    FAILED = "claim.failed"


class ExportFormat(StrEnum):
    JSON_LINES = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    CLAIM_REVIEW = "claimreview"


def clean_claim_text(text: str) -> str:
    """Return a claim as it is stored, or raise InputError."""
    text = text.replace("\0", "").strip()
    if not text:
        raise InputError("The claim is empty.")
    if len(text) > MAX_CLAIM_CHARACTERS:
        raise InputError(
            f"The claim has {len(text):,} characters; the limit is {MAX_CLAIM_CHARACTERS:,}."
        )
    return text


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim as submitted. Only its text and its reports ever reach a model."""

    text: str
    id: str | None = None
    title: str | None = None
    speaker: str | None = None
    date: dt.date | None = None
    url: str | None = None
    reports: tuple[str, ...] | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Report:
    id: str
    text: str
    title: str | None = None
    url: str | None = None
    published: dt.date | None = None


@dataclass(frozen=True, slots=True)
class RowError:
    """A row that was refused while the rest of its file was read."""

    row: int
    message: str


@dataclass(frozen=True, slots=True)
class Case:
    """All that a model sees: a claim's text and its candidate reports, best first."""

    claim: str
    reports: tuple[Report, ...]


@dataclass(frozen=True, slots=True)
class Scores:
    """CofCED's four features and their combination, each between 0 and 1."""

    relevance: float
    richness: float
    salience: float
    novelty: float
    overall: float


@dataclass(frozen=True, slots=True)
class Span:
    """A piece of evidence. Offsets count code points: report.text[start:end] == text."""

    report: str
    start: int
    end: int
    text: str
    stance: Stance
    scores: Scores


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    probabilities: Mapping[Verdict, float]
    evidence: tuple[Span, ...] = ()
    # Set when the models declined to read the case, such as a claim in another language.
    reason: str | None = None

    @property
    def confidence(self) -> float:
        return self.probabilities[self.verdict]


class Verifier(Protocol):
    """The model stage. It has two steps so that a page can show the verdict early."""

    version: str

    def verify(self, cases: Sequence[Case]) -> list[Finding]: ...

    def rationalize(self, cases: Sequence[Case], findings: Sequence[Finding]) -> list[str]:
        """Return each finding's explanation, in which [1] cites its first span."""


@dataclass(frozen=True, slots=True)
class Lookalike:
    """A stored claim that may be the same as the one in hand."""

    text: str
    cosine: float
    search_rank: int


class Matcher(Protocol):
    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector of signed bytes for each text."""

    def score(self, text: str, lookalikes: Sequence[Lookalike]) -> list[float]:
        """Higher is more alike, and a score under zero means unrelated."""


@dataclass(frozen=True, slots=True)
class Document:
    """A report or a claim, as a search index holds it."""

    id: str
    text: str
    title: str | None = None
    published: dt.date | None = None
    host: str | None = None


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    limit: int = 30
    # Undated documents always pass this filter.
    published_by: dt.date | None = None
    # Each domain blocks its subdomains too.
    blocked_domains: tuple[str, ...] = ()


class SearchIndex(Protocol):
    """BM25 search. Every method raises Unavailable during an outage."""

    def add(self, documents: Iterable[Document]) -> None:
        """Add or replace documents, and return once they are searchable."""

    def remove(self, ids: Sequence[str]) -> None: ...

    def search(self, queries: Sequence[Query]) -> list[list[str]]:
        """Return each query's document ids, best first."""

    def count(self) -> int: ...

    def rebuild(self, documents: Iterable[Document]) -> None:
        """Replace the whole index while searches go on."""
