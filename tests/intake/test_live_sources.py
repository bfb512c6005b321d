"""Wikipedia and SearXNG are played by loopback servers that follow each API's documentation."""

import json

import pytest

from claimdesk.domain import Claim, Report
from claimdesk.services.indexing import store_reports
from claimdesk.services.reports import list_reports
from claimdesk.services.results import result_of
from claimdesk.services.sources import change_sources, sources_of
from claimdesk.services.submission import submit
from tests.intake.sites import Site, article
from tests.standin import drain

CLAIM = "The harbour bridge closed in May."
OPEN = "The harbour bridge was not closed in May."
ARTICLES = {
    "Harbour Bridge": f"It is made of steel.\n\n\n== History ==\n{OPEN}\n\n== Notes ==\nA book.",
    "Tide": "A tide moves the sea.",
}


def wikipedia(request):
    query = request.query
    agent = request.headers["User-Agent"]
    if agent.startswith("python-requests") or "(" not in agent:
        return request.reply("Please set a user-agent.", 403)
    assert (query["action"], query["format"], query["formatversion"]) == ("query", "json", "2")
    if query.get("generator") == "search":
        if len(query["gsrsearch"]) > 300:
            return request.reply(json.dumps({"error": {"code": "cirrussearch-query-too-long"}}))
        choices = [choice.split() for choice in query["gsrsearch"].split(" OR ")]
        pages = [
            {"title": title, "index": 1, "fullurl": f"{request.server.site.url}/wiki/{n}"}
            for n, (title, text) in enumerate(ARTICLES.items())
            if any(all(word in text for word in choice) for choice in choices)
        ]
    else:
        revisions = [{"timestamp": "2026-06-01T10:00:00Z"}]
        pages = [{"extract": ARTICLES[query["titles"]], "revisions": revisions}]
    # A search that finds nothing has no "query" at all.
    return request.reply(
        json.dumps({"batchcomplete": True} | ({"query": {"pages": pages}} if pages else {}))
    )


def check(desk, text=CLAIM, **fields):
    claim_id = submit(desk, Claim(text, **fields))
    drain(desk)
    return result_of(desk, claim_id)


def test_nothing_is_sent_until_an_admin_turns_a_source_on(on_loopback, desk):
    on_loopback.pages["/w/api.php"] = wikipedia
    assert check(desk)["verdict"] == "not_enough_evidence"
    change_sources(desk, wikipedia=True)
    check(desk, reports=("r-1",))
    assert not on_loopback.requests


def test_wikipedia_articles_become_reports_and_are_fetched_once(on_loopback, any_desk):
    on_loopback.pages["/w/api.php"] = wikipedia
    change_sources(any_desk, wikipedia=True)
    long_claim = f'{CLAIM} intitle:"x" -' + " ".join(f"word{n}" for n in range(150))
    for result in (check(any_desk), check(any_desk, long_claim)):
        assert (result["verdict"], result["notice"]) == ("refuted", None)
    (report,) = list_reports(any_desk)
    assert (report.text, str(report.published)) == (f"It is made of steel.\n\n{OPEN}", "2026-06-01")
    assert len(on_loopback.requests) == 3
    assert not set(':"-') & set(on_loopback.requests[-1].query["gsrsearch"])
    assert "consulted" not in check(any_desk, "Zebras juggle.")["notice"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            ('{"error": {"code": "maxlag", "info": "7 seconds lagged"}}', 200, {"Retry-After": 5}),
            "lagged",
        ),
        (("", 429, {"Retry-After": 120}), "HTTP 429"),
        (("<html>", 200), "JSON"),
        (('{"query": 4}', 200), "not understood"),
    ],
    ids=range(4),
)
def test_a_failing_source_is_named_and_left_alone(on_loopback, desk, reply, cause):
    on_loopback.pages["/w/api.php"] = lambda request: request.reply(*reply)
    store_reports(desk, [Report("r", OPEN)])
    change_sources(desk, wikipedia=True)
    for result in (check(desk), check(desk)):
        assert result["verdict"] == "refuted"
        assert result["notice"].startswith("Wikipedia could not be consulted")
    assert len(on_loopback.requests) == 1
    assert cause in sources_of(desk)["problems"]["Wikipedia"]


def test_searxng_results_are_read_in_full_but_never_on_its_own_network(on_loopback, desk):
    on_loopback.pages["/story"] = f"<html><body><p>{OPEN}</p></body></html>"
    with Site() as instance:
        instance.pages["/private"] = article("Private", "The harbour bridge closed in May.")
        urls = [f"{instance.url}/private", f"{on_loopback.url}/gone", f"{on_loopback.url}/story"]
        results = [
            {"url": url, "content": CLAIM, "publishedDate": "2026-06-02T00:00:00"} for url in urls
        ]
        instance.pages["/search"] = json.dumps({"results": results, "unresponsive_engines": []})
        change_sources(desk, searxng_url=instance.url)
        result = check(desk, f"!ddg :fr {CLAIM}")
    assert [request.route for request in instance.requests] == ["/search"]
    query = instance.requests[0].query
    assert (query["q"], query["format"]) == ("ddg fr the harbour bridge closed in may", "json")
    assert [(span["text"], span["published"]) for span in result["evidence"]] == [
        (OPEN, "2026-06-02")
    ]


def test_a_blocked_domain_is_not_fetched(on_loopback, desk):
    on_loopback.pages["/search"] = json.dumps({"results": [{"url": f"{on_loopback.url}/story"}]})
    change_sources(desk, searxng_url=on_loopback.url, blocked_domains=["127.0.0.1"])
    check(desk)
    assert [request.route for request in on_loopback.requests] == ["/search"]


def test_searxng_without_the_json_format_says_how_to_turn_it_on(on_loopback, desk):
    on_loopback.pages["/search"] = lambda request: request.reply(status=403)
    change_sources(desk, searxng_url=on_loopback.url)
    assert "SearXNG could not" in check(desk)["notice"]
    assert "search.formats" in sources_of(desk)["problems"]["SearXNG"]
