"""Tells a cell of several lines from rows that two stray quotes have joined. Both are valid CSV."""

import re
from collections.abc import Sequence

from claimdesk.intake.headers import filled

_SHORTEST_CLAIM_WORDS = 2


def joins_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether each line of one CSV record could be a row of a table with `width` columns."""
    # Spreadsheets end a row with CR LF, and a line within a cell with LF alone.
    if lines[-1].endswith("\r\n") and not lines[0].endswith("\r\n"):
        return False
    rows = filled(lines)
    if len(rows) < 2:
        return False
    if width == 1:
        return all(map(_could_be_claim, rows))
    mark = re.escape(separator)
    if all(re.match(rf"[\w-]*\d{mark}", row) for row in rows):  # each starts with an id
        return True
    is_spaced = re.search(rf'{mark} "(?!")', rows[0]) or re.search(rf'(?<!")"{mark} ', rows[-1])
    # As punctuation, a separator comes before a space or inside a number.
    if separator in ",;" and not is_spaced:
        mark = rf"{mark}(?! )(?<!\d{mark}(?=\d{{3}}\b))"
    return all(len(re.findall(mark, line)) >= width - 1 for line in lines if line.strip())


def _could_be_claim(line: str) -> bool:
    return len(line.split()) >= _SHORTEST_CLAIM_WORDS and not line.lstrip('"')[:1].islower()
