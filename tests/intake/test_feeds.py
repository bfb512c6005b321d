import json

from claimdesk.services import batches, feeds, reports
from claimdesk.services.results import stream_results
from claimdesk.storage.batches import Kind
from tests.intake.sites import article, rss


def serve(site, *items):
    content = rss(*items)
    tag = f'"{len(content)}"'
    site.pages["/feed"] = lambda request: (
        request.reply(status=304)
        if request.headers["If-None-Match"] == tag
        else request.reply(content, headers={"ETag": tag})
    )
    return f"{site.url}/feed"


def poll_again(desk, feed_id):
    feeds.make_due(desk, feed_id)
    feeds.poll_due_feeds(desk)
    return feeds.feed_of(desk, feed_id)


def test_a_claim_feed_brings_each_claim_once(on_loopback, any_desk):
    rents, wages = "<title>Rents rose.</title>", "<title>Wages fell.</title>"
    feed_id = feeds.subscribe(any_desk, Kind.CLAIMS, serve(on_loopback, rents))
    feeds.poll_due_feeds(any_desk)
    feeds.poll_due_feeds(any_desk)
    assert len(on_loopback.requests) == 1
    assert poll_again(any_desk, feed_id)["added"] == 1
    assert on_loopback.requests[-1].headers["If-None-Match"]

    batches.cancel(any_desk, batches.list_batches(any_desk)[0]["id"])
    for items in ([wages, rents], [wages]):
        serve(on_loopback, *items, *["<title></title>"] * (len(items) == 1))
        feed = poll_again(any_desk, feed_id)
    assert (feed["added"], feed["error"]) == (2, "Row 2: The claim is empty.")
    claims = [(result["claim"], result["status"]) for result in stream_results(any_desk)]
    assert claims == [("Rents rose.", "failed"), ("Wages fell.", "queued")]
    assert len(batches.list_batches(any_desk)) == 2


def test_a_report_feed_fetches_each_page_once_and_respects_a_removal(on_loopback, desk):
    items = [f"<title>Story {n}</title><link>/{n}</link>" for n in (1, 2)]
    for n in (1, 2):
        on_loopback.pages[f"/{n}"] = article("Story", f"The ferry carried {n}00 people on Sunday.")
    feed_id = feeds.subscribe(desk, Kind.REPORTS, serve(on_loopback, items[0]))
    feeds.poll_due_feeds(desk)
    reports.remove_reports(desk, [row.id for row in reports.list_reports(desk)])
    serve(on_loopback, *items)
    poll_again(desk, feed_id)
    assert [row.title for row in reports.search_reports(desk, "ferry")] == ["Story 2"]
    assert len(on_loopback.visits("/1")) == 1


def test_a_failing_feed_backs_off_and_recovers(on_loopback, desk):
    url = f"http://ann:secret@{on_loopback.host}/feed"
    feed_id = feeds.subscribe(desk, Kind.CLAIMS, url, every_minutes=100)

    def minutes_to_next():
        return round(poll_again(desk, feed_id)["seconds_to_next_poll"] / 600) * 10

    assert [minutes_to_next() for _ in range(5)] == [200, 400, 800, 1440, 1440]
    feed = feeds.feed_of(desk, feed_id)
    assert "HTTP 404" in feed["error"]
    assert "secret" not in json.dumps(feed)
    serve(on_loopback, "<title>Rents rose.</title>")
    assert (minutes_to_next(), feeds.feed_of(desk, feed_id)["error"]) == (100, None)
    on_loopback.pages["/feed"] = lambda r: r.reply(status=429, headers={"Retry-After": 18_000})
    assert minutes_to_next() == 300


def test_feeds_from_the_command_line(on_loopback, desk, cli):
    on_loopback.pages["/a.csv"] = "post,shares\nRents rose.,4\n"
    add = ("feeds", "add", "claims", f"{on_loopback.url}/a.csv")
    feed_id = cli(*add).stdout.strip()
    failed = cli("feeds", "poll")
    assert (failed.exit_code, "--column" in failed.stderr) == (1, True)
    assert cli(*add, "--column", "post").stdout.strip() == feed_id
    assert "1 added" in cli("feeds", "poll", feed_id).stderr
    assert json.loads(cli("feeds", "list").stdout)["error"] is None
    cli("feeds", "remove", feed_id)
    assert cli("feeds", "list").stdout == ""
    assert cli("feeds", "add", "claims", "feed.xml").exit_code == 1
