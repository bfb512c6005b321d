"""What can be told about a sentence from its words, without a model."""

import re
from itertools import pairwise

from claimdesk.domain import Verdict

FUNCTION_WORDS = frozenset(
    """a about after all also an and any are as at be because been before being between both but
    by can could did do does during each for from had has have he her here him his how i if in
    into is it its just may me more most my of on only or other our over said say says she should
    so some such than that the their them then there these they this those through to under up us
    was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
) - {"may", "us"}

NEGATION = re.compile(r"\b(no|not|never|none|nor|neither|nothing|without|cannot)\b|n['’]t\b", re.I)
# How writers pass judgement on a statement that they have quoted.
DISPUTES = re.compile(
    r"\b(false(ly|hood)?|wrong(ly)?|untrue|in(accurate|correct)(ly)?|mislead\w*|fake|hoax|bogus"
    r"|fabricat\w+|debunk\w*|baseless|unfounded|doctored|satir\w+|exaggerat\w+|distort\w*|myth"
    r"|no (\w+ )?(evidence|proof|record|basis|such|sign|indication)|(n['’]t|not) (\w+ )?"
    r"(true|accurate|correct|right|real|the case|hold up|add up|support|happen|say)"
    r"|never (said|happened)|found no(thing)?|out of context)\b",
    re.I,
)
CONFIRMS = re.compile(
    r"\b((is|was|are|were|['’]s|['’]re) (\w+ly )?(right|correct|accurate|true)|indeed|confirm(s|ed)"
    r"|checks? out|h(olds?|eld) up|on (target|solid ground|the mark|the money)|spot[- ]on"
    r"|back(s|ed)? (\w+ )?up|b(ears?|orne|ore) (\w+ )?out|sure enough|in line with)\b",
    re.I,
)
JUDGEMENTS = {Verdict.SUPPORTED: CONFIRMS, Verdict.REFUTED: DISPUTES}

# A sentence with this share of a claim's word pairs repeats it.
RESTATES = 0.5

_WORD = re.compile(r"\w+")
_WORD_OR_SIGN = re.compile(r"\w+|(?<!\w)[-\u2212+](?=\d)|[$€£%<>?]")
# As in "LEEDS, May 3 (Wire) - " or "Update: ".
_DATELINE = re.compile(
    r"[A-Z]{3}[^:\n\u2013\u2014]{0,45}?( --? |\s?[\u2013\u2014]\s?)(?=[A-Z\"“])"
    r"|(?i:updated?|breaking|exclusive|just in|live): "
)
_DOUBTS = re.compile(r"claim|rumou?r|satire|opinion", re.I)


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def restated_share(claim: str, sentence: str) -> float:
    """Return the share of the claim's word pairs that the sentence repeats."""
    pairs = set(pairwise(words(claim)))
    return len(pairs & set(pairwise(words(sentence)))) / max(len(pairs), 1)


def copy_key(text: str) -> tuple[str, ...]:
    """What all copies of a sentence share: its words and signs in order, without a dateline.

    Any other change may be the very name or number that two reports dispute.
    """
    dateline = _DATELINE.match(text)
    if dateline and not _DOUBTS.search(dateline[0]) and not DISPUTES.search(dateline[0]):
        text = text[dateline.end() :]
    return tuple(_WORD_OR_SIGN.findall(text.casefold()))
