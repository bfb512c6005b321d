"""A text file's encoding. chardet names it, and a name that is only a guess is refused.

On a few accents chardet is no better than chance: it reads "£40" as Polish. So it is offered
more than Windows-1252 only for words that do not read as Western.
"""

import re
from collections.abc import Collection

lazy import chardet

from claimdesk.domain import InputError
from claimdesk.intake.values import printable

WESTERN = "cp1252"
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
LATIN = (WESTERN, "cp1250", "cp1254", "cp1257", "mac-roman")
OTHER_SCRIPTS = ("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "shift_jis", "gbk", "euc-kr")
# How many times as likely as any other reading the chosen one must be.
CLEAR_LEAD = 2

NAMES_ITS_ENCODING = re.compile(rb"\s*<.{0,2000}?(charset|encoding)=", re.I | re.S)
UTF8_ACCENT_OR_QUOTE = re.compile(rb"(?<![\x80-\xff])(\xc3[\xa0-\xbf]|\xe2\x80[\x93-\x9d])")
OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{4}|[\x80-\xff]{6}|(?<![a-zA-Z])[\xe0-\xff]{3}")
GARBLED = re.compile(r"\ufffd|[^\W\d_][‚„•†‡ˆ‰‹›¡¢£¤¥¦§¨©¬¯¶¸¹³º¼¾¿][a-zß-ÿ]")
NOT_WESTERN = re.compile(
    GARBLED.pattern
    + r"""
    | [£¥¯¼¾][a-zß-ÿ]{2} | [aeiouyz][³¾ª] | [a-z\d][¡¿]  # a sign for a letter: £ukasz, Micha³
    | [a-zß-ÿ][.,!?]?[À-ÖØ-ÞŠŒŽŸ] | [A-Z][À-ÞŸ][a-z]     # a capital inside a word: ItÕs
    | (?<![A-Z])[ÐÑÒÔÕÛÊ](?![a-zß-ÿ]) | ˆ                # Mac Roman's punctuation: ÒCrime
    | [ðþý] | ñ(?![aeiouáéíóú]) | õ(?!e) | ã[cdlnrtz] | [iè]æ | [aeiouy][øœ] | ø[áí]
    | [Èìò][a-z] | è[aeiouáík] | [aou]è | eò | [^giorstu]ù  # a letter out of place: Gdañsk, Dvoøák
    """,
    re.VERBOSE,
)


def encoding_of(name: str, sample: bytes, legacy_words: Collection[bytes]) -> str:
    """`legacy_words` are those beyond ASCII in a file that is not Unicode."""
    likely: Collection[str] | None = (WESTERN,) if legacy_words else (*UNICODE, WESTERN)
    foreign = []
    if NAMES_ITS_ENCODING.match(sample):
        likely = None
    elif foreign := [word for word in legacy_words if OTHER_SCRIPT.search(word)]:
        likely = (*LATIN, *OTHER_SCRIPTS)
    elif mixed := [word for word in legacy_words if UTF8_ACCENT_OR_QUOTE.search(word)]:
        raise _unclear(f"{name} mixes UTF-8 with another encoding", [_read(mixed[0], WESTERN)])
    elif foreign := [word for word in legacy_words if NOT_WESTERN.search(_read(word, WESTERN))]:
        likely = LATIN
    best, *others = chardet.detect_all(
        b" %b " % b" ".join(foreign) if foreign else sample,
        ignore_threshold=True,
        include_encodings=likely,
        prefer_superset=True,
    )
    if (encoding := best["encoding"]) is None:
        raise InputError(f"{name} is not text, a PDF or an xlsx workbook.")
    rivals = [o["encoding"] for o in others if CLEAR_LEAD * o["confidence"] >= best["confidence"]]
    for word in legacy_words if foreign else ():
        readings = [*dict.fromkeys(_read(word, each) for each in (encoding, *rivals) if each)]
        if len(readings) > 1 or GARBLED.search(readings[0]):
            raise _unclear(f"{name} is not UTF-8, and its encoding cannot be told", readings)
    return encoding


def _read(word: bytes, encoding: str) -> str:
    return word.decode(encoding, "replace")


def _unclear(cause: str, readings: list[str]) -> InputError:
    shown = " or ".join(f'"{printable(reading[:40])}"' for reading in readings[:2])
    return InputError(
        f'{cause}: one word reads as {shown}. Save it as UTF-8 (in Excel, "CSV UTF-8").'
    )
