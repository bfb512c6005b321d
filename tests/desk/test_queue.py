import datetime as dt
import random

import pytest

from claimdesk.domain import Claim
from claimdesk.services import overview
from claimdesk.services.results import result_of
from claimdesk.storage import locks
from claimdesk.storage.tables.base import utc_now
from claimdesk.storage.tables.intake import batches
from claimdesk.storage.tables.review import reviews
from tests.desk.world import CLAIMS, actions, add_claims, dossier, set_similar, text_of


@pytest.fixture
def desk(any_desk):
    return any_desk


def test_the_claims_that_most_need_a_person_come_first(desk, keys, ana):
    unread = add_claims(desk, Claim("Not read yet.", "unread"), run=False)["unread"]
    assert ana.queue() == [keys["school"], keys["bridge"], keys["ferry"], keys["comet"], unread]
    add_claims(desk, *(Claim(CLAIMS["ferry"], f"copy-{n}") for n in range(4)), run=False)
    assert ana.queue()[:3] == [keys["ferry"], keys["school"], keys["bridge"]]


def test_filters(desk, keys, ana, cli, tmp_path):
    file = tmp_path / "more.csv"
    file.write_text(
        f"id,claim,speaker\nrent,ÉLAN rents rose 50%,Zoë\ncopy,{CLAIMS['ferry']},\n", "utf-8"
    )
    cli("claims", "import", file, "--wait")
    with desk.database.read() as connection:
        batch = connection.execute(batches.select()).one().id
    (rent,) = set(ana.queue()) - set(keys.values())
    bridge, ferry, school, comet = (keys[name] for name in CLAIMS)
    ana.bulk("assign", [bridge], assignee="ana")
    ana.bulk("tag", [bridge, school], tag=" Town  Hall ")
    ana.decide(comet, "Refuted")
    today = utc_now().date()
    for query, expected in {
        "q=élan+ZOË": {rent},
        "q=%25": {rent},
        "q=_": set(),
        "q=copy": {ferry},
        "verdict=refuted": {bridge},
        "verdict=refuted&state=all": {bridge, comet},
        "state=decided": {comet},
        "confidence=low": set(),
        "confidence=high&tag=town+hall": {bridge, school},
        "assignee=ana": {bridge},
        "assignee=-&tag=Town+Hall": {school},
        f"batch={batch}": {rent, ferry},
        f"since={today}&until={today}&q=bridge": {bridge},
        f"until={today - dt.timedelta(days=1)}": set(),
    }.items():
        assert set(ana.queue(query)) == expected, query
    assert ana.queue("sort=newest")[0] == rent
    assert ana.next("verdict=refuted") == bridge
    for query in ("since=yesterday", "state=x", "q=%00"):
        assert "is not valid" in ana.client.get(f"/review?{query}").text


def test_next_respects_locks_assignment_and_skips(desk, keys, ana, ben, monkeypatch):
    bridge, ferry, school, comet = (keys[name] for name in CLAIMS)
    ana.client.get(f"/review/{school}")
    assert "ana</bdi> has this claim open" in ben.client.get(f"/review/{school}").text
    assert (ana.next(), ben.next()) == (school, bridge)
    ben.do(bridge, "skip")
    ana.do(ferry, "assign", assignee="ana")
    assert (ana.next(), ben.next()) == (ferry, comet)

    later = utc_now() + locks.LIFETIME
    monkeypatch.setattr(locks, "utc_now", lambda: later)
    assert ben.next() == school
    ben.client.get(f"/review/{school}")
    ana.do(school, "take_over")
    assert "ana</bdi> has this open" in ben.client.get("/review").text
    assert actions(desk, school) == ["took this over from"]


def test_each_item_of_a_bulk_action_is_recorded_or_explained(desk, keys, ana, ben):
    bridge, ferry, school, comet = (keys[name] for name in CLAIMS)
    ben.decide(school, "Supported")
    ben.client.get(f"/review/{comet}")
    told = ana.bulk("accept", keys.values())
    assert all(s in told for s in ("Accepted 2 claims", "decided already", "ben has it open"))
    assert "Published 2 claims" in ana.bulk("publish", [bridge, ferry, comet])
    for key in (bridge, ferry):
        assert actions(desk, key) == ["accepted the suggestion, in bulk", "published"]
    assert "only to claims on this page" in ana.bulk("accept", [], all="on")
    assert dossier(desk, school).decision.name == "ben"

    ben.decide(comet, "Not enough evidence")
    with desk.database.read() as connection:
        assert overview.agreement(connection)["80 to 90%"] == overview.Agreement(1, 2)
        assert overview.claims_a_day(connection)[utc_now().date()] == 4
        assert overview.verdicts(connection, "decided")["supported"] == 2
    add_claims(desk, Claim("One more.", "more"), run=False)
    with desk.database.read() as connection:
        assert overview.backlog_ages(connection)["Under a day"] == 1
    assert "50% of 2" in ana.client.get("/overview").text


def test_only_identical_claims_are_joined(desk, keys, ana):
    text = "Café rents rose 9%."
    new = add_claims(
        desk,
        Claim(text, "first"),
        Claim("Cafe\u0301  rents rose\u00a09%.", "same"),
        Claim("Café rents fell 9%.", "fell"),
        Claim("Café rents rose 90%.", "ninety"),
        Claim(text, "other-year", date=dt.date(2001, 1, 1)),
        Claim(CLAIMS["school"], "for", reports=("school-1",)),
        Claim(CLAIMS["school"], "against", reports=("school-2",)),
    )
    assert ana.queue("state=merged") == [new["same"]]
    ana.decide(new["first"], "Supported")
    ana.decide(new["for"], "Supported")
    assert result_of(desk, "same")["review"]["merged_into"] == "first"
    against = result_of(desk, "against")
    assert (against["verdict"], against["review"]) == ("refuted", None)


def test_merging_from_the_similar_claims(desk, keys, ana):
    reworded = [Claim("Harbour bridge is shut!", claim_id) for claim_id in ("shut", "twin")]
    shut, bridge = add_claims(desk, *reworded)["shut"], keys["bridge"]
    ana.decide(bridge, "Refuted")
    ana.do(bridge, "publish")
    set_similar(desk, shut, [bridge])
    assert CLAIMS["bridge"] in text_of(ana.client.get(f"/review/{shut}"))
    assert "cannot be merged away" in ana.act(bridge, "merge", other="shut").text

    ana.do(shut, "merge", other="bridge")
    assert result_of(desk, "twin")["review"]["verdict"] == "refuted"
    refused = ana.act(shut, "decide", rating="Refuted", explanation="My own words.")
    assert (refused.status_code, "My own words." in refused.text) == (409, True)

    ana.do(bridge, "unmerge", other="shut")
    assert result_of(desk, "twin")["review"] is None
    assert shut in ana.queue()
    assert actions(desk, shut) == ["merged this into", "unmerged this from"]


def test_groups_stay_flat_and_counted_through_any_merges(desk, ana):
    chance, keys = random.Random(0), {}
    for step in range(60):
        if step % 3 == 0:
            keys |= add_claims(desk, Claim(f"Claim {chance.randrange(8)}", f"c{step}"), run=False)
        action = chance.choice(["merge", "absorb", "unmerge"])
        ana.act(chance.choice(sorted(keys.values())), action, other=chance.choice(sorted(keys)))
        with desk.database.read() as connection:
            rows = connection.execute(reviews.select()).all()
        leaders = [row.merged_into or row.claim_key for row in rows]
        counted = {row.claim_key: row.copies for row in rows if row.pending}
        assert counted == {key: leaders.count(key) for key in leaders}
