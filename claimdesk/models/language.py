"""Telling when a text is plainly not English. In doubt, it is English."""

import re
import unicodedata
from collections.abc import Callable

from claimdesk.domain import Case
from claimdesk.models import wording

SAMPLE_CHARACTERS = 600
FOREIGN_CLAIM = "The claim is not in English, and the models read only English."
FOREIGN_REPORTS = "The reports are not in English, and the models read only English."
NO_WORDS = "The claim has no words to check."

# Frequent little words of languages in the Latin script, less those that English also has.
_FOREIGN = frozenset(
    """el la los las del una uno un que por para con es está fue han sido sus su se en y al de más
    como pero este esta le les des du est et une dans sur pour qui au aux ont été sont pas ne ce il
    avec der das dem den und ist nicht ein eine einen wurde wurden von mit für im auf sich zu sind
    werden wird nach bei haben het een zijn niet voor werd wordt naar ook heeft op dat os da dos
    não uma um foi em com são ao na pelo pela di della che è gli sono nel alla dei stato ha hanno
    och är att det som för på av inte har og er ikke til af blev w z nie się jest że został przez
    je ve bir bu için ile olarak yang dan ini itu dengan untuk tidak dari akan telah adalah pada
    sudah ja ei oli että és az egy nem hogy și în cu pe ang mga ng sa ay ya wa kwa ni katika
    của là và không được""".split()  # noqa: SIM905
)
_ALSO_FOREIGN = {"a", "an", "as", "also", "do", "i", "in", "is", "me", "on", "so", "was", "to"}
_IN_NAMES = {"al", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "le", "von", "y"}
_ENGLISH = wording.FUNCTION_WORDS - _ALSO_FOREIGN
_WORD = re.compile(r"[^\W\d_]+")
# English prose has these too: a citation, phonetic spellings, tags and addresses.
_BORROWED = re.compile(r"\bet al\b|\w*[\u0250-\u02ff]\w*|[#@]\w+|\S*\.\w+/\S*")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')


def english_part(case: Case, in_vocabulary: Callable[[str], bool]) -> tuple[Case, str | None]:
    """Return the case without its foreign reports, and the reason if it cannot be read at all."""
    if not wording.words(case.claim):
        return case, NO_WORDS
    if is_foreign(case.claim, in_vocabulary):
        return case, FOREIGN_CLAIM
    english = tuple(r for r in case.reports if not is_foreign(r.text, in_vocabulary))
    return Case(case.claim, english), FOREIGN_REPORTS if case.reports and not english else None


def is_foreign(text: str, in_vocabulary: Callable[[str], bool]) -> bool:
    """`in_vocabulary` says whether an English model knows a lower-case word whole."""
    text = _BORROWED.sub(" ", unicodedata.normalize("NFKC", text[:SAMPLE_CHARACTERS]))
    # An English claim may quote a foreign title or slogan.
    views = [_WORD.findall(text), _WORD.findall(_QUOTED.sub(" ", text))]
    return all(
        _looks_foreign(words, in_vocabulary) for words in views if words is views[0] or words[1:]
    )


def _looks_foreign(words: list[str], in_vocabulary: Callable[[str], bool]) -> bool:
    english = sum(word.lower() in _ENGLISH for word in words)
    if english > len(words) / 10:
        return False
    letters = "".join(words)
    other_script = sum(not unicodedata.name(c, "").startswith("LATIN") for c in letters if c > "z")
    if other_script > len(letters) / 2:
        return True
    # Capitalised words are left out: names keep their own language, as in Los Angeles.
    plain = [word for word in words if word.islower() and word not in _ALSO_FOREIGN]
    odd = [word for word in plain if word in _FOREIGN or not in_vocabulary(word)]
    if any(word in _FOREIGN for word in plain + [word.lower() for word in words[:1]]):
        # A particle of names counts only in a text that is otherwise wholly strange.
        telling = [word for word in odd if word not in _IN_NAMES]
        return len(odd) >= max(2, len(plain) / 2) and len(telling) >= 2 - (odd == plain)
    # Rare words alone prove less: they may be the names of drugs.
    accented = sum(not word.isascii() for word in odd)
    return len(odd) + accented / 2 >= 3.5 and len(odd) > 0.8 * len(plain)
