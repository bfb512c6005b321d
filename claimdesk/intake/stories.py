"""Recognises copies of one story, such as an agency's text under several mastheads."""

import heapq
import re
import string
import zlib
from collections.abc import Container, Iterable, Mapping

from claimdesk.domain import Report

SHARED_BY_A_COPY = 0.7
MARKS = 3
# Comparing two editions of a book would take longer than all the rest of a claim's search.
LONGEST_STORY = 200_000
SENTENCE_ENDS = bytes.maketrans(b"!?\n", b"...")
# With ASCII's punctuation go the UTF-8 bytes of curly quotes, dashes and the no-break space.
PUNCTUATION = (re.sub(r"[.!?]", "", string.punctuation) + "\r\t‘’“”–—\xa0").encode()
CORRECTION = re.compile(
    rb"\b(?:no|not|none|never|\w+[sdeo]nt|false\w*|untrue|fake|hoax|wrong\w*|misleading|satir\w+"
    rb"|(?:in)?correct\w*|retract\w*|clarif\w+|updated?|debunk\w*|fabricat\w+|den(?:y|ie[sd]))\b"
)

Fingerprint = Mapping[bytes, bytes]


def fingerprint(text: str) -> Fingerprint:
    """Return a text's sentences, keyed without their case, punctuation and spacing."""
    plain = _plain(text)
    return dict(zip(plain.replace(b" ", b"").split(b"."), plain.split(b"."), strict=True))


def story_marks(text: str) -> str:
    """Hashes of the longest sentences. Copies all but always have one of them in common."""
    if len(text) > LONGEST_STORY:
        return ""
    longest = heapq.nlargest(MARKS, fingerprint(text), key=len)
    return " ".join(f"{zlib.crc32(sentence):x}" for sentence in longest if sentence)


def is_copy(story: Fingerprint, earlier: Container[bytes]) -> bool:
    shared = sum(len(key) for key in story if key in earlier)
    return shared > 0 and shared >= SHARED_BY_A_COPY * sum(map(len, story))


def are_copies(first: Fingerprint, second: Fingerprint) -> bool:
    return is_copy(first, second) or is_copy(second, first)


def distinct_stories(claim: str, reports: Iterable[Report]) -> list[Report]:
    """Drop each report that repeats earlier ones.

    A copy stays if what it adds touches the claim or reads as a correction: a changed figure or
    an editor's note may be the evidence that matters most.
    """
    claim_words = {word for word in _words(claim) if len(word) > 3 or word.isdigit()}
    seen: dict[bytes, bytes] = {}
    kept: list[Report] = []
    for report in reports:
        story = fingerprint(report.text)
        if is_copy(story, seen):
            added = b" ".join(sentence for key, sentence in story.items() if key not in seen)
            # Notices from one template may name their subject in the title alone.
            subject = claim_words & _words(report.title or "")
            subject -= _words(" ".join(f"{k.title} {k.text}" for k in kept)) if subject else set()
            if not (subject or claim_words.intersection(added.split()) or CORRECTION.search(added)):
                continue
        seen.update(story)
        kept.append(report)
    return kept


def _words(text: str) -> set[bytes]:
    return set(_plain(text).replace(b".", b" ").split())


def _plain(text: str) -> bytes:
    return text.encode().lower().translate(SENTENCE_ENDS, PUNCTUATION)
