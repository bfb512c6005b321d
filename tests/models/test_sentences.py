import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimdesk.domain import Case, Report
from claimdesk.intake.sentences import MAX_SENTENCE_CHARACTERS, sentence_spans
from claimdesk.models.shortlist import MAX_SENTENCES, Shortlister
from claimdesk.models.wording import copy_key

PIECES = [
    "Dr. Okafor",
    " spoke",
    ".",
    "?",
    " ",
    "\r\n",
    "\n",
    "\t",
    "👩‍🚒",
    "“",
    "x" * 400,
    "3.5",
    "\xa0",
]


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join))
def test_sentences_are_trimmed_and_short_and_lose_nothing(text):
    found = sentences(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(s == s.strip() and 0 < len(s) <= MAX_SENTENCE_CHARACTERS for s in found)


def test_headings_end_at_their_line_but_wrapped_sentences_do_not():
    wrapped = "The harbour bridge stayed open all year, the\r\nPort Authority said."
    assert sentences(f"Bridge news 🌉\r\n{wrapped} Dr. Okafor agreed.\r\n") == [
        "Bridge news 🌉",
        wrapped,
        "Dr. Okafor agreed.",
    ]


def test_a_very_long_report_is_cut_to_the_sentences_that_match():
    filler = " ".join(f"Item {number} was noted by the clerk." for number in range(5000))
    report = Report("long", f"{filler} The ferry sank in March. Nobody drowned. {filler}")
    found = [s.text for s in Shortlister()(Case("A ferry sank.", (report,)))]
    assert {"The ferry sank in March.", "Nobody drowned."} <= set(found)
    assert len(found) <= MAX_SENTENCES


STORY = "The council raised its tax on hotels from 4% to 6% in Leeds."


@pytest.mark.parametrize("opening", ["LEEDS (Wire) - ", "LEEDS, May 3 — ", "Update: "])
def test_a_dateline_makes_a_copy(opening):
    assert copy_key(opening + STORY) == copy_key(STORY)


@pytest.mark.parametrize(
    "other",
    [
        STORY.replace("4%", "14%"),
        STORY.replace("4%", "-4%"),
        STORY.replace("4% to 6%", "6% to 4%"),
        STORY.replace("raised", "never raised"),
        STORY.replace("The council", "The county council"),
        STORY.replace(".", "?"),
        f"FALSE - {STORY}",
        f"CLAIM - {STORY}",
        f"A post says: {STORY}",
    ],
)
def test_no_other_change_does(other):
    assert copy_key(other) != copy_key(STORY)
