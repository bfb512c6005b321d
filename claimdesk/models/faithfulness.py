"""Checks that a generated sentence says nothing that its sources do not."""

import re
from collections.abc import Sequence

from claimdesk.models.wording import DISPUTES, FUNCTION_WORDS, NEGATION, words

LEAST_ENTAILMENT = 0.9

_FIGURE = re.compile(r"[$€£]?\d+(?:[.,:/]\d+)*%?")
# Hearsay and doubt, whose loss turns "a post claims that X" into "X".
_HEDGE = re.compile(
    r"\b(claim(s|ed|ing)?|alleg\w+|rumou?r\w*|purported\w*|supposed\w*|reportedly|if|whether)\b",
    re.I,
)


def content_words(text: str) -> set[str]:
    return set(words(text)) - FUNCTION_WORDS


def is_verbatim(sentence: str, source: str) -> bool:
    return words(sentence) == words(source) and figures(sentence) == figures(source)


def figures(text: str) -> list[str]:
    return _FIGURE.findall(text)


def keeps_to(sentence: str, sources: Sequence[str]) -> bool:
    """Whether its names, numbers and other content words all occur in the sources.

    It must also keep their denials and hedges, which entailment models are apt to overlook.
    """
    source = " ".join(sources)
    return (
        content_words(sentence) <= content_words(source)
        and set(figures(sentence)) <= set(figures(source))
        and all(cue.search(sentence) for cue in (NEGATION, DISPUTES, _HEDGE) if cue.search(source))
        and sentence.count('"') % 2 == 0
    )
