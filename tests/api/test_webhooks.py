import json
import threading
from contextlib import ExitStack

import pytest
import sqlalchemy as sa
from standardwebhooks import Webhook

from claimdesk.domain import Claim, Event
from claimdesk.services import delivery, webhooks
from claimdesk.services.events import announce
from claimdesk.services.results import result_of
from claimdesk.services.submission import submit
from claimdesk.storage import outbox
from claimdesk.storage.tables import integrations as tables
from claimdesk.web.api.document import EVENT_DATA
from claimdesk.worker.chores import CHORES
from tests.api.moderator import Moderator
from tests.intake.sites import Request, Site
from tests.standin import StandIn, drain


class Post(Request):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()


def listening(stack):
    site = stack.enter_context(Site())
    site.server.RequestHandlerClass = Post
    site.pages["/hook"] = "Thanks"
    site.hook = f"{site.url}/hook"
    return site


@pytest.fixture(autouse=True)
def receiver(home, monkeypatch):
    with ExitStack() as stack:
        site = listening(stack)
        monkeypatch.setenv("CLAIMDESK_INTERNAL_HOSTS", site.host)
        yield site


def verify(desk, *ids):
    for claim_id in ids:
        submit(desk, Claim(f"Claim {claim_id} costs 5 €", id=claim_id))
    drain(desk)


def deliver(desk):
    (chore,) = (chore for chore in CHORES if chore.run is delivery.start_webhook_senders)
    for sender in chore.run(desk):
        sender.join()


def let_time_pass(desk):
    with desk.database.write() as connection:
        for table in (tables.webhooks, tables.webhook_messages):
            connection.execute(table.update().values(due_at=0))


def received(receiver, path="/hook"):
    return [json.loads(request.body)["data"]["id"] for request in receiver.visits(path)]


def answer(status, headers=None):
    return lambda request: request.reply("", status, headers)


def test_each_event_arrives_signed_and_as_it_was_when_it_happened(receiver, any_desk):
    endpoint = webhooks.add(any_desk, receiver.hook, list(Event))
    webhooks.add(any_desk, f"{receiver.url}/withdrawals", [Event.WITHDRAWN])
    verify(any_desk, "a")
    ready = result_of(any_desk, "a")
    moderator = Moderator(any_desk)
    moderator.publish("a", "Supported")
    moderator.publish("a", "Refuted", note="We misread it.")
    moderator.withdraw("a", "The source is in doubt.")

    deliver(any_desk)
    deliver(any_desk)

    requests = receiver.visits("/hook")
    messages = [Webhook(endpoint.secret).verify(r.body, dict(r.headers)) for r in requests]
    assert [message["type"] for message in messages] == list(Event)[:4]
    data = [message["data"] for message in messages]
    assert data[0] == ready
    assert [item.get("verdict") for item in data[1:]] == ["supported", "refuted", None]
    assert (data[2]["correction"], data[3]["note"]) == ("We misread it.", "The source is in doubt.")
    for message in messages:
        EVENT_DATA[message["type"]].model_validate(message["data"])
    assert "Private reason" not in json.dumps(messages)
    assert len({request.headers["webhook-id"] for request in requests}) == 4
    assert received(receiver, "/withdrawals") == ["a"]


def test_a_claim_that_fails_is_announced_once(receiver, any_desk):
    class Broken(StandIn):
        def verify(self, cases):
            raise RuntimeError("out of order")

    webhooks.add(any_desk, receiver.hook, list(Event))
    submit(any_desk, Claim("Rents rose.", id="a"))
    drain(any_desk, Broken)
    deliver(any_desk)

    (message,) = (json.loads(request.body) for request in receiver.visits("/hook"))
    assert (message["type"], message["data"]["status"]) == ("claim.failed", "failed")
    assert "out of order" in message["data"]["error"]


def test_an_event_that_is_rolled_back_sends_nothing(receiver, desk):
    verify(desk, "a")
    webhooks.add(desk, receiver.hook, list(Event))
    with pytest.raises(ZeroDivisionError), desk.database.write() as connection:
        announce(connection, Event.READY, [1])
        assert connection.scalar(sa.select(sa.func.count(tables.webhook_messages.c.key))) == 1
        raise ZeroDivisionError

    deliver(desk)

    assert receiver.requests == []


def test_a_failure_is_shown_and_retried_later_under_the_same_id(receiver, any_desk):
    endpoint = webhooks.add(any_desk, receiver.hook, list(Event))
    verify(any_desk, "a")
    receiver.pages["/hook"] = answer(500)
    deliver(any_desk)
    deliver(any_desk)
    failing = webhooks.find(any_desk, endpoint.id)
    assert (len(receiver.requests), failing.waiting) == (1, 1)
    assert "HTTP 500" in failing.last_error

    receiver.pages["/hook"] = answer(204)
    let_time_pass(any_desk)
    deliver(any_desk)

    first, second = receiver.requests
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)
    working = webhooks.find(any_desk, endpoint.id)
    assert (working.waiting, working.failures_in_a_row) == (0, 0)


def test_a_withdrawal_never_overtakes_a_publication_that_is_being_retried(receiver, any_desk):
    verify(any_desk, "a")
    webhooks.add(any_desk, receiver.hook, list(Event))
    moderator = Moderator(any_desk)
    moderator.publish("a", "Supported")
    receiver.pages["/hook"] = answer(500)
    deliver(any_desk)
    receiver.pages["/hook"] = "Mended"

    moderator.withdraw("a", "We misread it.")
    deliver(any_desk)

    events = [json.loads(request.body)["type"] for request in receiver.requests]
    assert events == [Event.PUBLISHED, Event.PUBLISHED, Event.WITHDRAWN]


def test_a_message_that_is_always_refused_delays_no_other_and_is_kept(receiver, desk):
    endpoint = webhooks.add(desk, receiver.hook, list(Event))
    receiver.pages["/hook"] = lambda r: r.reply("", 400 if b"Claim bad" in r.body else 200)
    verify(desk, "bad", "good")
    deliver(desk)
    deliver(desk)
    assert received(receiver) == ["bad", "good"]

    for _ in range(outbox.MAX_ATTEMPTS + 2):
        let_time_pass(desk)
        deliver(desk)
    assert received(receiver).count("bad") == outbox.MAX_ATTEMPTS
    assert webhooks.find(desk, endpoint.id).given_up == 1

    receiver.pages["/hook"] = "Mended"
    webhooks.retry(desk, endpoint.id)
    deliver(desk)
    assert received(receiver).count("bad") == outbox.MAX_ATTEMPTS + 1
    assert webhooks.find(desk, endpoint.id).given_up == 0


@pytest.mark.parametrize(("status", "headers"), [(429, {"Retry-After": "600"}), (410, None)])
def test_an_endpoint_that_asks_for_quiet_gets_it(receiver, desk, status, headers):
    endpoint = webhooks.add(desk, receiver.hook, list(Event))
    receiver.pages["/hook"] = answer(status, headers)
    verify(desk, "a", "b")

    deliver(desk)
    deliver(desk)

    after = webhooks.find(desk, endpoint.id)
    assert (received(receiver), after.waiting, after.active) == (["a"], 2, status != 410)


def test_a_hanging_endpoint_holds_up_no_other_and_has_one_sender(receiver, any_desk):
    reached, release = threading.Event(), threading.Event()
    receiver.pages["/slow"] = lambda r: (reached.set(), release.wait(30), r.reply())
    webhooks.add(any_desk, f"{receiver.url}/slow", list(Event))
    webhooks.add(any_desk, receiver.hook, list(Event))
    verify(any_desk, "a")
    senders = delivery.start_webhook_senders(any_desk)
    assert reached.wait(30)
    while all(sender.is_alive() for sender in senders):
        senders[1].join(0.01)

    verify(any_desk, "b")
    deliver(any_desk)

    assert (received(receiver), received(receiver, "/slow")) == (["a", "b"], ["a"])
    release.set()
    for sender in senders:
        sender.join()
    assert received(receiver, "/slow") == ["a", "b"]


def test_what_a_dead_sender_held_is_sent_once_its_lease_ends(receiver, any_desk):
    endpoint = webhooks.add(any_desk, receiver.hook, list(Event))
    verify(any_desk, "a")
    with any_desk.database.write() as connection:
        dead = outbox.lease(connection, endpoint.key)
    deliver(any_desk)
    assert received(receiver) == []

    let_time_pass(any_desk)
    deliver(any_desk)

    assert received(receiver) == ["a"]
    with any_desk.database.write() as connection:
        assert not outbox.renew(connection, dead)


def test_a_private_address_is_refused_and_no_redirect_leads_to_it(receiver, desk):
    with ExitStack() as stack:
        unlisted = listening(stack)
        receiver.pages["/hook"] = answer(307, {"Location": unlisted.hook})
        direct, redirected = (
            delivery.send_test(desk, webhooks.add(desk, url, list(Event)))
            for url in (unlisted.hook, receiver.hook)
        )

    assert "CLAIMDESK_INTERNAL_HOSTS" in direct and "HTTP 307" in redirected
    assert unlisted.requests == []


def test_managing_from_the_command_line(receiver, desk, cli):
    url = receiver.hook.replace("//", "//user:hidden@")
    secret = cli("webhooks", "add", url, "--event", "verdict.ready").stdout.strip()
    listing = cli("webhooks", "list").stdout
    webhook_id = json.loads(listing)["id"]
    verify(desk, "a")

    assert cli("webhooks", "test", webhook_id).exit_code == 0
    assert cli("webhooks", "deliver").exit_code == 0

    messages = [Webhook(secret).verify(r.body, dict(r.headers)) for r in receiver.requests]
    assert [message["type"] for message in messages] == ["webhook.test", "verdict.ready"]
    assert receiver.requests[0].headers["Authorization"].startswith("Basic ")
    assert "hidden" not in listing and secret not in listing
    del receiver.pages["/hook"]
    verify(desk, "b")
    assert "HTTP 404" in cli("webhooks", "deliver").stderr
    cli("webhooks", "remove", webhook_id)
    assert cli("webhooks", "list").stdout == ""
    assert cli("webhooks", "add", "example.org/hook").exit_code == 1


def test_managing_through_the_api(receiver, api):
    added = api.post("/api/v1/webhooks", json={"url": f"{receiver.url}/missing"}).json
    path = f"/api/v1/webhooks/{added['id']}"

    assert added["secret"].startswith("whsec_") and added["events"] == list(Event)
    assert api.post(f"{path}/test").json["delivered"] is False
    listing = api.get("/api/v1/webhooks")
    assert "HTTP 404" in listing.json["items"][0]["last_error"] and "whsec_" not in listing.text
    assert api.post(f"{path}/retry").json["failures_in_a_row"] == 0
    assert api.delete(path).status_code == 204
    assert api.get(path).status_code == 404
