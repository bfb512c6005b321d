"""Makes the values of a row safe to store."""

import datetime as dt
import math
import re
from typing import Any

from claimdesk.domain import MAX_ID_CHARACTERS, InputError
from claimdesk.intake.limits import MAX_NESTING

SURROGATE = re.compile("[\ud800-\udfff]")
# Stands for bytes that are not text in their file's encoding. Unicode reserves it for such use.
UNDECODED_MARK = "\ufdef"


def storable_text(text: str) -> str:
    """Drop NUL, and replace the half of an emoji that a cut-off post ends with."""
    text = text.replace("\0", "")
    if text.isascii():
        return text
    if UNDECODED_MARK in text:
        raise InputError("Some characters are not in the file's encoding. Save it as UTF-8.")
    return SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Make a name or a message that quotes a file safe for a terminal and a database."""
    return "".join(
        character if character.isprintable() else " " if character.isspace() else "\ufffd"
        for character in text
    )


def storable(value: Any, depth: int = 0) -> Any:
    """Return the value as strict JSON can hold it."""
    if isinstance(value, str):
        return storable_text(value)
    if depth > MAX_NESTING:
        raise InputError(f"The row is nested more than {MAX_NESTING} levels deep.")
    if isinstance(value, dict):
        return {storable_text(key): storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [storable(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, dt.date | dt.time | dt.timedelta):
        return str(value)
    return value


def text_of(value: Any, name: str) -> str:
    if isinstance(value, dict | list | bool):
        kind = {dict: "an object", list: "a list", bool: "true or false"}[type(value)]
        raise InputError(f"The {name} must be text, not {kind}.")
    value = storable(value)
    return "" if value is None else str(value)


def short_text(value: Any, name: str, limit: int) -> str | None:
    if value is None:
        return None
    text = text_of(value, name).strip()
    if len(text) > limit:
        raise InputError(f"The {name} has {len(text):,} characters; the limit is {limit:,}.")
    return text or None


def identifier(value: Any, name: str = "id") -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return short_text(value, name, MAX_ID_CHARACTERS)
