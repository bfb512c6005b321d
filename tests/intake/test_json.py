import datetime as dt
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from claimdesk.domain import Claim, InputError, RowError
from claimdesk.intake.records import ColumnNeeded
from tests.intake.sites import rss

ROWS = [{"id": 1, "claim": "Rents rose.", "label": "refuted"}, {"Statement": "Wages fell."}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.json", LINES),
        ("standard input", LINES),
        ("a.jsonl", ("\n" + LINES).replace("\n", "\r\n").encode("utf-16")),
        ("a.json", json.dumps(ROWS)),
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.json", json.dumps({"count": 2, "claims": ROWS, "next": None})),
        ("a.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
    ],
)
def test_every_shape_of_json_gives_the_same_claims(claims_in, name, content):
    assert claims_in(name, content) == [
        Claim("Rents rose.", "1", metadata={"label": "refuted"}),
        Claim("Wages fell."),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"claim": "Cut', "not valid JSON"),
        ('{"claim": ["a"]}', "must be text"),
        ('{"speaker": "Ann"}', 'no "claim"'),
        (r'{"claim": "A.", "date": "\u001b\ud83d\u0000"}', '"\ufffd\ufffd" is not a date'),
        ("17", "Expected an object"),
        (json.dumps({"claim": "A.", "id": "i" * 256}), "limit is 255"),
        ('{"claim": "A.", "n": ' + "9" * 5000 + "}", "digits"),
        ('{"claim": "A.", "n": ' + "[" * 40 + "]" * 40 + "}", "nested"),
        ('{"claim": "A.", "n": ' + "[" * 100_000, "nested"),
    ],
    ids=range(9),
)
def test_a_broken_line_is_refused_by_number(claims_in, line, cause):
    first, broken, last = claims_in(
        "a.jsonl", f'{{"claim": "One."}}\n\n{line}\n{{"claim": "Two."}}'
    )
    assert (first.text, broken.row, last.text) == ("One.", 3, "Two.")
    assert cause in broken.message


def test_values_that_a_database_would_refuse_are_made_safe(claims_in):
    line = r'{"id": 7.0, "claim": "Cut \ud83d", "speaker": "A\u0000nn", '
    line += r'"k\u0000": [NaN], "reports": [4]}'
    expected = [Claim("Cut \ufffd", "7", speaker="Ann", reports=("4",), metadata={"k": [None]})]
    assert claims_in("a.jsonl", line) == claims_in("a.json", f"[{line}]") == expected


def test_an_unusual_field_is_asked_for(claims_in):
    with pytest.raises(ColumnNeeded, match='"post"'):
        claims_in("a.jsonl", '{"post": "Rents rose."}')
    assert claims_in("a.jsonl", '{"post": "Rents rose."}', column="post") == [Claim("Rents rose.")]


def test_a_list_longer_than_the_buffer_is_read_whole_and_a_fault_has_its_line(claims_in):
    rows = [{"claim": f"Claim {n} é.", "n": n / 7, "pad": "x" * (n % 200)} for n in range(6_000)]
    text = json.dumps(rows, indent=1)
    assert [claim.metadata["n"] for claim in claims_in("a.json", text)] == [r["n"] for r in rows]
    with pytest.raises(InputError, match="Line 30,001 is not valid JSON"):
        claims_in("a.json", text[:-2])


REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": "Fish &amp; chips cost &pound;9, the mayor&amp;#39;s office says.",
    "name": "No, they cost less",
    "url": "https://checks.example/1",
    "datePublished": "2026-03-09",
    "author": {"@type": "Organization", "name": "Harbour Checks"},
    "reviewRating": {"ratingValue": 1, "alternateName": "False"},
    "itemReviewed": {"author": [{"name": "The mayor"}], "datePublished": "2026-03-04T10:00+0200"},
}
GOOGLE = {
    "text": REVIEW["claimReviewed"],
    "claimant": "The mayor",
    "claimDate": "2026-03-04T00:00:00Z",
    "claimReview": [
        {
            "publisher": {"name": "Harbour Checks"},
            "url": REVIEW["url"],
            "title": REVIEW["name"],
            "reviewDate": "2026-03-09",
            "textualRating": "False",
        }
    ],
}
GRAPH = {"@context": "https://schema.org", "@graph": [{"@type": "WebPage"}, REVIEW]}
ITEMS = [{"@type": "DataFeedItem", "item": None}, {"@type": "DataFeedItem", "item": [REVIEW]}]
PAGE = """<!doctype html><script type="application/ld+json">{{broken</script>
<script type="application/ld+json">//<![CDATA[\n{}\n//]]></script>"""


@pytest.mark.parametrize(
    "content",
    [
        *map(json.dumps, [REVIEW, [REVIEW], GRAPH, ITEMS[1], GOOGLE]),
        json.dumps({"@type": "DataFeed", "dataFeedElement": ITEMS}, indent=1),
        json.dumps({"claims": [GOOGLE], "nextPageToken": "x"}),
        PAGE.format(json.dumps(GRAPH)),
    ],
    ids=range(8),
)
def test_a_published_rating_stays_the_publishers(claims_in, content):
    assert claims_in("download", content) == [
        Claim(
            "Fish & chips cost £9, the mayor's office says.",
            title="No, they cost less",
            speaker="The mayor",
            date=dt.date(2026, 3, 4),
            metadata={
                "publisher": "Harbour Checks",
                "publisher_rating": "False",
                "publisher_url": "https://checks.example/1",
                "publisher_date": "2026-03-09",
            },
        )
    ]


def test_a_review_without_its_claim_is_reported(claims_in):
    assert claims_in("a.json", '{"@type": "ClaimReview"}') == [RowError(1, "The claim is empty.")]


def test_feed_titles_are_claims(claims_in):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><entry>
        <title>Tolls &lt; €2 &amp; falling</title><link href="https://example.org/1"/>
        <updated>2026-03-04T23:00:00-08:00</updated></entry></feed>"""
    item = """<title><![CDATA[Tolls < &euro;2 &amp; <b>falling</b>]]></title>
        <link>https://example.org/1</link><pubDate>Wed, 04 Mar 2026 23:00:00 PST</pubDate>"""
    claim = Claim("Tolls < €2 & falling", date=dt.date(2026, 3, 4), url="https://example.org/1")
    assert claims_in("a.atom", atom) == claims_in("feed", rss(item)) == [claim]
    with pytest.raises(InputError, match="cut off"):
        claims_in("feed", rss(item, item)[:-60])


KEYS = st.sampled_from(
    [*REVIEW, *GOOGLE, "claim", "id", "date", "reports", "@graph", "item", "é\0"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)


@settings(
    max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.dictionaries(KEYS, VALUES, max_size=5))
def test_any_json_gives_storable_claims_or_row_errors(claims_in, value):
    for row in claims_in("a.jsonl", '{"claim": "First."}\n' + json.dumps(value)):
        if isinstance(row, Claim):
            fields = [row.text, row.id, row.title, row.speaker, row.url, row.reports, row.metadata]
            assert (
                b"\\u0000" not in json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()
            )


def test_one_claim_is_not_replaced_by_a_list_that_it_holds(claims_in):
    record = {"claim": "Rents rose.", "results": ["a note", "another"]}
    assert [claim.text for claim in claims_in("a.json", json.dumps(record))] == ["Rents rose."]
    with pytest.raises(InputError, match="both"):
        claims_in("a.json", json.dumps(dict(reversed(record.items()))))


def test_a_row_with_a_claimant_keeps_its_other_fields(claims_in):
    row = {"text": "Rents rose.", "claimant": "Bo", "reports": ["r1"], "topic": "homes"}
    (claim,) = claims_in("a.jsonl", json.dumps(row))
    assert (claim.speaker, claim.reports, claim.metadata) == ("Bo", ("r1",), {"topic": "homes"})


def test_no_line_is_passed_over_for_having_a_type(claims_in):
    first, second = claims_in("a.jsonl", '{"@type": "Claim", "text": "One."}\n{"@type": "Post"}')
    assert (first.text, second.row) == ("One.", 2)


@pytest.mark.parametrize("first", ["Saved 2 claims", '{"claim": "Cut off'])
def test_piped_json_lines_survive_a_broken_first_line(claims_in, first):
    error, claim = claims_in("standard input", first + '\n{"claim": "Rents rose."}\n')
    assert (error.row, claim.text) == (1, "Rents rose.")
