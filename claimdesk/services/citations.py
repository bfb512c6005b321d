"""The [1] marks with which an explanation cites its spans."""

import re
from collections.abc import Callable

# A bracketed number inside quotation marks belongs to the quoted report.
_QUOTE_OR_CITATION = re.compile(r"“[^“”]*”|\[([0-9]{1,3})\]")


def cited_numbers(text: str) -> set[int]:
    return {int(match[1]) for match in _QUOTE_OR_CITATION.finditer(text) if match[1]}


def replace_citations(text: str, replacement: Callable[[int], str]) -> str:
    return _QUOTE_OR_CITATION.sub(
        lambda match: replacement(int(match[1])) if match[1] else match[0], text
    )
