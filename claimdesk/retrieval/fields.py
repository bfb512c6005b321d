"""What both engines index, so that they rank and filter alike."""

import hashlib
import math
import re
from collections.abc import Callable, Iterable

from claimdesk.domain import Document

# Reads every document of one index from the database, which holds the truth.
Source = Callable[[], Iterable[Document]]

# A title's words count this many times; benchmarks/recall.py compares the choices.
TITLE_WEIGHT = 5
# Above any English claim of the longest length, and below the servers' 1,024 clauses.
MAX_QUERY_TERMS = 400
MAX_TERM_LENGTH = 60
MAX_HOST_LENGTH = 253
# BM25 discounts a word by the length of its text, so a sentence in a whole book would count for
# nothing. A document therefore ranks as its best passage.
PASSAGE_CHARACTERS = 4_000
# Neighbouring passages share this much, so that a sentence is whole in one of them.
OVERLAP_CHARACTERS = 400

_REST_OF_WORD = re.compile(rf"\w{{0,{MAX_TERM_LENGTH}}}")


def passages(document: Document) -> list[str]:
    """Cut the text into even parts, between words, and put the title before each.

    Title and text share one field, where a word's rarity is counted once for both.
    """
    text = document.text
    titles = [document.title] * TITLE_WEIGHT if document.title else []
    length = len(text) - OVERLAP_CHARACTERS
    count = max(1, math.ceil(length / (PASSAGE_CHARACTERS - OVERLAP_CHARACTERS)))
    cuts = [length * number // count for number in range(1, count)]
    starts = [0, *(_word_end(text, cut) for cut in cuts)]
    ends = [*(_word_end(text, cut + OVERLAP_CHARACTERS) for cut in cuts), len(text)]
    return ["\n".join([*titles, text[start:end]]) for start, end in zip(starts, ends, strict=True)]


def _word_end(text: str, position: int) -> int:
    rest = _REST_OF_WORD.match(text, position)
    return rest.end() if rest else position


def digest(id_: str, size: int) -> bytes:
    """Stand for an id in `size` bytes."""
    return hashlib.blake2b(id_.encode(), digest_size=size).digest()


def domain_key(domain: str) -> str:
    return domain.strip(" .").lower()


def domains(document: Document) -> list[str]:
    """List the host and each domain above it, so that one term blocks every subdomain."""
    labels = domain_key(document.host)[-MAX_HOST_LENGTH:].split(".") if document.host else []
    return [".".join(labels[start:]) for start in range(len(labels))]


def day(document: Document) -> int:
    """Number the day of publication. Undated documents get 0, and so pass every date limit."""
    return document.published.toordinal() if document.published else 0
