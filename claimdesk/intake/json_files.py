"""JSON and JSON Lines, read one item at a time."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, TextIO

from claimdesk.domain import InputError, RowError
from claimdesk.intake.files import File, Format
from claimdesk.intake.limits import MAX_NESTING, MAX_RECORD_CHARACTERS
from claimdesk.intake.records import Schema, name_key

# Publishers leave raw line breaks inside strings.
DECODER = json.JSONDecoder(strict=False)
TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."
TOO_LONG = f"The row is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters."


class Item(NamedTuple):
    row: int
    value: Any


def json_items(file: File, lists: Collection[str], schema: Schema) -> Iterator[Item | RowError]:
    """Yield each line, or each item of the file's list, which may be under a key in `lists`."""
    if file.format is Format.JSON_LINES:
        for row, line in enumerate(file.lines(), 1):
            # Joined files carry a byte-order mark at each seam.
            if text := line.lstrip("\ufeff").strip():
                yield (
                    parse_item(row, text)
                    if len(line) <= MAX_RECORD_CHARACTERS
                    else RowError(row, TOO_LONG)
                )
        return
    with file.open_text() as stream:
        for row, value in enumerate(_Scanner(stream).items(lists, schema.names["text"][0]), 1):
            yield Item(row, value)


def parse_item(row: int, text: str) -> Item | RowError:
    try:
        return Item(row, DECODER.decode(text))
    except json.JSONDecodeError as error:
        return RowError(row, f"This is not valid JSON: {_cause(error)} at column {error.colno}.")
    except ValueError:
        return RowError(row, "A number has too many digits.")
    except RecursionError:
        return RowError(row, TOO_DEEP)


def _cause(error: json.JSONDecodeError) -> str:
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at")


class _Scanner:
    """Steps over the outer brackets and leaves each item to the standard parser.

    Event parsers refuse the whole file for a NaN or half an emoji, which exports do contain,
    and cannot bound the size of one item.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.text = ""
        self.position = 0
        self.lines_passed = 0

    def items(self, lists: Collection[str], text_name: str) -> Iterator[Any]:
        while start := self._peek():
            if start == "[":
                yield from (self._value() for _ in self._members("]"))
            elif start == "{":
                yield from self._object(lists, text_name)
            else:
                raise self._fault("expecting a list or an object", self.position)

    def _object(self, lists: Collection[str], text_name: str) -> Iterator[Any]:
        """An object that has a text of its own is one record, whatever lists it holds."""
        fields: dict[str, Any] = {}
        listed, has_text = None, False
        for _ in self._members("}"):
            key = str(self._value())
            self._take(":")
            if key in lists and not has_text and self._peek() == "[":
                listed = key
                yield from (self._value() for _ in self._members("]"))
            else:
                fields[key] = self._value()
                has_text |= isinstance(fields[key], str) and name_key(key[:200]) == text_name
        if listed and has_text:
            raise InputError(
                f'The file has both a list under "{listed}" and a text of its own. '
                "If it is one record, put [ and ] around it."
            )
        if fields and not listed:
            yield fields

    def _members(self, end: str) -> Iterator[None]:
        self.position += 1
        while self._peek() != end:
            yield
            if self._peek() != end:
                self._take(",")
        self.position += 1

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 16
                if not (cut_off and self._read_more()):
                    raise self._fault(_cause(error), error.pos) from None
            except ValueError:
                raise self._fault("a number has too many digits", self.position) from None
            except RecursionError:
                raise InputError(TOO_DEEP) from None
            else:
                # A number near the end of the buffer may go on in the next block.
                if end < len(self.text) - 2 or not self._read_more():
                    self.position = end
                    return value

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            cause = f"expecting '{mark}'" if self._peek() else "the file ends too early"
            raise self._fault(cause, self.position)
        self.position += 1

    def _peek(self) -> str:
        while True:
            self.position = json.decoder.WHITESPACE.match(self.text, self.position).end()  # type: ignore[attr-defined]
            if self.position < len(self.text) or not self._read_more():
                return self.text[self.position : self.position + 1]

    def _read_more(self) -> bool:
        pending = len(self.text) - self.position
        if pending > MAX_RECORD_CHARACTERS:
            raise InputError(f"Line {self._line(self.position):,}: {TOO_LONG}")
        block = self.stream.read(max(pending, 1 << 18))
        if block:
            self.lines_passed = self._line(self.position) - 1
            self.text = self.text[self.position :] + block
            self.position = 0
        return bool(block)

    def _line(self, position: int) -> int:
        return self.lines_passed + self.text.count("\n", 0, position) + 1

    def _fault(self, cause: str, position: int) -> InputError:
        return InputError(f"Line {self._line(position):,} is not valid JSON: {cause}.")
