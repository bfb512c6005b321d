"""Splitting a report into sentences, as offsets into its unchanged text."""

import re
from collections.abc import Iterator
from itertools import pairwise

import nupunkt

MAX_SENTENCE_CHARACTERS = 700

# A line ends a sentence, unless the text was wrapped there: a full line that stops without
# punctuation and runs on in lower case, or one that stops on a comma or a little word.
_LINE = re.compile(r"[^\r\n\v\f\x85\u2028\u2029]+")
_ONE_BREAK = re.compile(r"\r?\n|\r")
_OPEN_ENDING = re.compile(r"(,|\b(a|an|and|at|by|for|from|in|of|on|or|that|the|to|with))\s*$")
_CLOSED_ENDING = re.compile(r"[.!?:][\"'”’)\]]*\s*$")
_SHORTEST_WRAPPED_LINE = 40
# nupunkt learnt from legal texts, where "found.", "tax." and "story." are abbreviations.
_MISSED_END = re.compile(r"(?<= )(?!approx|etc|viz)[a-z]{3,}\.(?= +[\"“]?[A-Z])")
_PIECE = re.compile(
    rf"\S(?:.{{0,{MAX_SENTENCE_CHARACTERS - 1}}}\Z"
    rf"|.{{{MAX_SENTENCE_CHARACTERS // 2},{MAX_SENTENCE_CHARACTERS - 2}}}[.;!?](?=\s)"
    rf"|.{{0,{MAX_SENTENCE_CHARACTERS - 1}}}(?=\s)"
    rf"|.{{{MAX_SENTENCE_CHARACTERS - 1}}})",
    re.DOTALL,
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return each sentence's (start, end) in code points, without the space around it.

    A sentence over MAX_SENTENCE_CHARACTERS, as in a transcript, comes in several pieces.
    """
    spans = []
    for offset, stop in _paragraphs(text):
        paragraph = text[offset:stop].replace("\r", " ").replace("\n", " ")
        ends = {end for _, end in nupunkt.sent_spans(paragraph)}
        ends.update(match.end() for match in _MISSED_END.finditer(paragraph))
        for start, end in pairwise(sorted({0, *ends, len(paragraph)})):
            for piece in _PIECE.finditer(paragraph, start, end):
                first = offset + piece.start()
                spans.append((first, first + len(piece.group().rstrip())))
    return spans


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    start, previous = 0, None
    for line in _LINE.finditer(text):
        if previous is not None and not _wrapped(text, previous, line):
            yield start, previous.end()
            start = line.start()
        previous = line
    if previous is not None:
        yield start, previous.end()


def _wrapped(text: str, line: re.Match[str], following: re.Match[str]) -> bool:
    if len(line.group()) < _SHORTEST_WRAPPED_LINE:
        return False
    ending = line.group()[-_SHORTEST_WRAPPED_LINE:]
    if not _ONE_BREAK.fullmatch(text, line.end(), following.start()):
        return False
    runs_on = following.group().lstrip()[:1].islower() and not _CLOSED_ENDING.search(ending)
    return runs_on or bool(_OPEN_ENDING.search(ending))
