import re

import pytest

from claimdesk.domain import Role
from claimdesk.services import accounts, tokens
from claimdesk.storage.tables.integrations import api_tokens
from tests.api.moderator import Moderator

LEAST_ROLE = {
    **dict.fromkeys(["claims", "verdicts", "export", "me", "docs", "openapi.json"], Role.SUBMITTER),
    **dict.fromkeys(["batches", "reports"], Role.MODERATOR),
    **dict.fromkeys(["feeds", "sources", "webhooks"], Role.ADMIN),
}


def routes(app):
    return [
        (method, re.sub(r"<[^>]+>", "none", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api")
    ]


@pytest.mark.parametrize("header", [None, "Bearer cdk_wrong", "Bearer", "Basic YTpi", "Bearer é"])
def test_everything_needs_a_valid_token(app, header):
    headers = {"Authorization": header} if header else {}
    for method, path in [*routes(app), ("GET", "/api"), ("PUT", "/api/v2/x"), ("OPTIONS", "/api/")]:
        reply = app.test_client().open(path, method=method, headers=headers)
        assert (reply.status_code, reply.json["error"]["code"]) == (401, "unauthorized"), path
        assert reply.headers["WWW-Authenticate"].startswith("Bearer")


def test_a_session_opens_only_the_documentation(app, client_as):
    admin = client_as(Role.ADMIN)
    opened = [p for method, p in routes(app) if admin.open(p, method=method).status_code != 401]
    assert sorted(opened) == ["/api/v1/docs", "/api/v1/openapi.json"]


def test_a_token_opens_no_page_and_errors_there_stay_html(api):
    assert api.get("/tokens").status_code == 302
    assert api.get("/nowhere").mimetype == "text/html"


@pytest.mark.parametrize("role", Role)
def test_each_route_takes_the_roles_it_should(app, api_as, role):
    client, ranks = api_as(role), list(Role)
    for method, path in routes(app):
        allowed = ranks.index(role) >= ranks.index(
            LEAST_ROLE[path.replace("/bulk", "").split("/")[3]]
        )
        status = client.open(path, method=method, buffered=True).status_code
        assert status in ((200, 400, 404, 422) if allowed else (403,)), (method, path)


def test_a_token_follows_its_account(desk, api, api_as):
    client = api_as(Role.MODERATOR)
    accounts.set_role(desk, client.user, Role.SUBMITTER)
    assert client.get("/api/v1/me").json == {"name": "api-moderator", "role": "submitter"}
    accounts.set_active(desk, client.user, False)
    assert client.get("/api/v1/me").status_code == 401


def test_tokens_from_the_command_line_are_stored_hashed_and_revocable(desk, cli, app):
    accounts.create(desk, "newsroom", Role.MODERATOR)
    token = cli("tokens", "create", "newsroom", "--name", "CMS").stdout.strip()

    def status():
        headers = {"Authorization": f"bearer {token}"}
        return app.test_client().get("/api/v1/me", headers=headers).status_code

    assert status() == 200
    with desk.database.read() as connection:
        assert token[4:] not in str(connection.execute(api_tokens.select()).one()._asdict())
    token_id, user, name, used = cli("tokens", "list").stdout.strip().split("\t")
    assert (user, name) == ("newsroom", "CMS") and used != "never used"
    assert cli("tokens", "revoke", token_id).exit_code == 0
    assert status() == 401
    assert cli("tokens", "create", "nobody").exit_code == 1


def test_only_its_owner_or_an_admin_sees_or_revokes_a_token(desk, api_as, client_as):
    api_as(Role.SUBMITTER)
    (token,) = tokens.listed(desk)
    moderator, admin = client_as(Role.MODERATOR), client_as(Role.ADMIN)

    assert token.id not in moderator.get("/tokens").text
    assert moderator.post(f"/tokens/{token.id}/revoke").status_code == 404
    assert token.id in admin.get("/tokens").text
    admin.post(f"/tokens/{token.id}/revoke")
    assert tokens.listed(desk) == []


def test_submitters_see_their_own_claims_and_what_is_published(desk, api, api_as):
    first, second = api_as(Role.SUBMITTER, "first"), api_as(Role.SUBMITTER, "second")
    claim = {"id": "a", "claim": "Rents rose.", "tip_from": "a neighbour"}
    first.post("/api/v1/claims", json=claim)
    moderator = Moderator(desk)
    moderator.decide("a", "Refuted")

    assert second.get("/api/v1/claims/a").status_code == 404
    assert second.get("/api/v1/claims").json["items"] == []
    same_text = second.post("/api/v1/claims", json=claim)
    other_text = second.post("/api/v1/claims", json={"id": "a", "claim": "Rents fell."})
    assert (same_text.status_code, same_text.json) == (409, other_text.json)
    assert first.get("/api/v1/claims/a").json["review"] is None
    assert api.get("/api/v1/claims/a").json["review"]["reason"] == "Private reason"
    assert second.get("/api/v1/verdicts").json["items"] == []

    moderator.publish("a", "Mixed")

    own, published = first.get("/api/v1/claims/a"), second.get("/api/v1/verdicts")
    assert own.json["review"]["verdict"] == published.json["items"][0]["verdict"] == "mixed"
    assert "Private reason" not in own.text + published.text
    assert "neighbour" not in published.text


@pytest.fixture
def three_a_minute(home, monkeypatch):
    monkeypatch.setenv("CLAIMDESK_API_REQUESTS_PER_MINUTE", "3")


def test_the_rate_limit_counts_each_account_across_routes(three_a_minute, api, api_as):
    replies = [api.get(f"/api/v1/{path}") for path in ("me", "claims", "batches", "feeds")]

    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert replies[0].headers["X-RateLimit-Remaining"] == "2"
    assert replies[3].json["error"]["code"] == "too_many_requests"
    assert "Retry-After" in replies[3].headers
    assert api_as(Role.SUBMITTER).get("/api/v1/me").status_code == 200
