import re

import pytest

from claimdesk.domain import Claim, Role
from claimdesk.services import submission
from tests.desk.world import add_claims, dossier, set_policy, set_similar, text_of
from tests.standin import drain

# The lowest role that reaches each endpoint or blueprint. All that is not named is for admins.
REACH = {
    None: "static operations.health signin.form signin.by_password signin.by_link "
    "signin.welcome signin.sign_out",
    Role.SUBMITTER: "claims influence verdicts export tokens api_docs signin.account",
    Role.MODERATOR: "queue review overview batches reports",
}
OPENED = {"claims.form", "claims.submit", "claims.show", "verdicts.index", "verdicts.show"}
RANKS = [None, *Role]


def lowest_role(endpoint):
    names = {endpoint, endpoint.partition(".")[0]}
    return next((role for role, some in REACH.items() if names & set(some.split())), Role.ADMIN)


def every_request(app):
    # Signing out comes last, since it ends the session that the rest need.
    for rule in sorted(app.url_map.iter_rules(), key=lambda r: r.endpoint == "signin.sign_out"):
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield rule.endpoint, method, re.sub(r"<[^>]+>", "999", rule.rule)


def is_turned_away(response):
    to_sign_in = (response.location or "").startswith("/signin") and response.status_code == 302
    return to_sign_in or response.status_code in (401, 403)


@pytest.mark.parametrize("role", RANKS)
def test_every_route_as_every_role(app, client_as, role):
    client = client_as(role) if role else app.test_client()
    for endpoint, method, path in every_request(app):
        response = client.open(path, method=method)
        assert response.status_code < 500 or endpoint == "operations.health", endpoint
        if path.startswith("/api/") and not (role and endpoint.startswith("api_docs.")):
            assert response.status_code == 401, endpoint
        else:
            allowed = RANKS.index(role) >= RANKS.index(lowest_role(endpoint))
            assert is_turned_away(response) != allowed, (endpoint, method)


def test_opening_the_desk_opens_only_the_form_and_the_verdicts(desk, app):
    set_policy(desk, public_form=True, public_verdicts=True)
    visitor = app.test_client()
    reached = {
        endpoint
        for endpoint, method, path in every_request(app)
        if not is_turned_away(visitor.open(path, method=method)) and lowest_role(endpoint)
    }
    assert reached == OPENED


def test_a_visitor_reads_only_their_own_unguessable_link(desk, app, keys):
    set_policy(desk, public_form=True)
    visitor = app.test_client()
    link = visitor.post("/", data={"claim": "The harbour bridge closed."}).location
    drain(desk)
    assert re.fullmatch(r"/claims/c-[0-9a-f]{24}", link)
    assert "Refuted" in visitor.get(link).text
    assert visitor.get("/claims/bridge").status_code == 404
    from_the_command_line = submission.submit(desk, Claim("A private claim."))
    assert visitor.get(f"/claims/{from_the_command_line}").status_code == 404
    set_policy(desk)
    assert is_turned_away(visitor.get(link))


def test_visitors_are_limited_and_people_signed_in_are_not(desk, app, client_as):
    set_policy(desk, public_form=True, visitor_claims_per_hour=2)

    def statuses(client, texts, address="192.0.2.1"):
        origin = {"REMOTE_ADDR": address}
        return [client.post("/", data={"claim": t}, environ_base=origin).status_code for t in texts]

    assert statuses(app.test_client(), ["", "a", "b", "c"]) == [400, 303, 303, 429]
    assert statuses(app.test_client(), "d", "192.0.2.2") == [303]
    assert statuses(client_as(Role.SUBMITTER), "efg") == [303] * 3


def test_a_submitter_sees_nothing_of_the_desk_until_it_is_published(desk, client_as, ana, keys):
    submitter = client_as(Role.SUBMITTER)
    link = submitter.post("/", data={"claim": "The harbour bridge closed."}).location
    key = keys["bridge"]
    other = add_claims(desk, Claim("SECRET wording of the bridge claim", "other"))["other"]
    set_similar(desk, key, [other])
    ana.do(other, "merge", other="bridge")
    ana.do(key, "note", note="SECRET note")
    ana.do(key, "tag", tag="SECRET tag")
    ana.decide(key, "Mixed", "Open to walkers.", "SECRET reason")

    def everything(*more):
        pages = [link, "/claims", "/verdicts", "/export/file?format=jsonl", *more]
        responses = [submitter.get(page) for page in pages]
        assert {response.status_code for response in responses} == {200}
        return "".join(map(text_of, responses))

    assert not re.search("secret|walkers", everything(), re.IGNORECASE)
    ana.do(key, "publish")
    ana.decide(key, "Supported", "SECRET draft of a correction")
    shown = everything(f"/verdicts/{dossier(desk, key).review.slug}")
    assert "Open to walkers." in shown
    assert "Published: Mixed" in shown
    assert "secret" not in shown.lower()
    assert submitter.get("/claims/bridge").status_code == 404


def test_every_page_has_a_strict_policy_and_the_cookie_is_safe(app, sign_in_path):
    response = app.test_client().get(sign_in_path())
    assert {"HttpOnly", "SameSite=Lax"} <= set(response.headers["Set-Cookie"].split("; "))
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
