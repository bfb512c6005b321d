import re

import pytest

from claimdesk import migrations
from claimdesk.domain import Role, Verdict
from claimdesk.services import accounts, signin
from claimdesk.services.desk import Desk
from claimdesk.services.policy import Policy
from claimdesk.settings import Settings
from claimdesk.web.app import create_app
from tests.desk.world import actions, text_of

PASSWORD = "a long café phrase"


def sign_in(client, name, password=PASSWORD, query=""):
    return client.post(f"/signin{query}", data={"name": name, "password": password})


def is_signed_in(client):
    return client.get("/claims").status_code == 200


def choose(client, path, password=PASSWORD, **more):
    return client.post(path, data={"password": password, "again": password, **more})


def test_the_first_admin_comes_from_a_link_until_they_have_a_password(desk, app):
    owner = app.test_client()
    assert sign_in(owner, "owner", "").status_code == 400
    link = f"/signin/{signin.owner_link_token(desk)}"
    assert "Choose a password" in owner.get(link, follow_redirects=True).text
    assert app.test_client().get(link).status_code == 400
    assert choose(owner, "/account").status_code == 303
    assert signin.owner_link_token(desk) is None
    assert accounts.find(desk, "owner").password_hash.startswith("scrypt:")


def test_an_invitation_survives_a_preview_and_works_once(app, client_as):
    page = client_as().post("/users", data={"action": "add", "name": " Ana ", "role": "moderator"})
    link = re.search(r"/welcome/[^\"]+", page.text)[0]
    ana = app.test_client()
    assert app.test_client().get(link).status_code == 200
    assert "at least 12" in choose(ana, link, "short").text
    assert choose(ana, link).location == "/review"
    assert choose(app.test_client(), link).status_code == 400
    assert sign_in(app.test_client(), "ANA", "a long cafe\u0301 phrase").status_code == 303


def test_sign_in_is_throttled_even_for_the_right_password(desk, app):
    accounts.create(desk, "ana", Role.MODERATOR, password=PASSWORD)
    client = app.test_client()
    assert [sign_in(client, "ana", "wrong").status_code for _ in range(6)] == [400] * 5 + [429]
    assert sign_in(client, "Ana").status_code == 429
    client.environ_base["REMOTE_ADDR"] = "192.0.2.9"
    assert sign_in(client, "ana").status_code == 303


def test_web_processes_share_the_throttle_through_redis(redis_server, postgres_url):
    desk = Desk(Settings(broker_url=redis_server.url, database_url=postgres_url))
    migrations.upgrade(desk.database)
    statuses = []
    for _ in range(6):
        app = create_app(desk)
        app.config["WTF_CSRF_ENABLED"] = False
        statuses.append(sign_in(app.test_client(), "guessed", "wrong").status_code)
    desk.database.engine.dispose()
    assert statuses == [400] * 5 + [429]


def test_sign_in_returns_only_to_this_site(desk, app):
    accounts.create(desk, "ana", Role.MODERATOR, password=PASSWORD)
    for wanted, reached in [
        ("/overview", "/overview"),
        ("//other.example", "/review"),
        ("/%5Cother.example", "/review"),
        ("/%09/other.example", "/review"),
    ]:
        assert sign_in(app.test_client(), "ana", query=f"?next={wanted}").location == reached


@pytest.mark.parametrize("ending", ["sign out", "new password", "disabled"])
def test_other_sessions_end(desk, app, ending):
    user = accounts.create(desk, "ana", Role.SUBMITTER, password=PASSWORD)
    first, second = app.test_client(), app.test_client()
    sign_in(first, "ana"), sign_in(second, "ana")
    assert is_signed_in(second)
    if ending == "sign out":
        first.post("/signout")
    elif ending == "new password":
        assert choose(first, "/account", "another long one", current="wrong").status_code == 400
        choose(first, "/account", "another long one", current=PASSWORD)
        assert is_signed_in(first)
    else:
        accounts.set_active(desk, user, False)
        assert sign_in(first, "ana").status_code == 400
    assert not is_signed_in(second)


def test_the_last_admin_stays(client_as):
    admin = client_as()
    for change in ({"action": "disable"}, {"action": "role", "role": "moderator"}):
        assert "only admin" in admin.post("/users", data={"name": "admin", **change}).text
    assert admin.get("/users").status_code == 200


def test_the_users_command(desk, app, cli):
    link = cli("users", "add", "ana", "--role", "moderator").stdout.strip()
    assert app.test_client().get(link).status_code == 200
    newer = cli("users", "link", "ana").stdout.strip()
    assert [app.test_client().get(each).status_code for each in (link, newer)] == [400, 200]
    cli("users", "add", "ben", "--password", input=f"{PASSWORD}\r\n")
    assert accounts.authenticate(desk, "ben", PASSWORD)
    cli("users", "role", "ben", "moderator")
    cli("users", "disable", "ana")
    assert cli("users", "list").stdout == "ana\tmoderator\tdisabled\nben\tmoderator\tactive\n"
    assert "exists already" in cli("users", "add", "ANA").stderr
    assert cli("users", "enable", "nobody").exit_code == 1
    assert "disabled the account of" in actions(desk, None)


def test_the_house_scale(desk, client_as):
    admin = client_as()
    rules = {
        "visitor_claims_per_hour": 5,
        "refuted": "False\r\n\r\nPants on fire",
        "mixed": "false",
    }
    refused = text_of(admin.post("/rules", data=rules))
    assert "appears twice" in refused
    assert "Pants on fire" in refused
    admin.post("/rules", data=rules | {"mixed": "Half true"})
    with desk.database.read() as connection:
        policy = Policy.load(connection)
    names = ["Supported", "False", "Pants on fire", "Half true", "Not enough evidence"]
    assert [rating.name for rating in policy.scale] == names
    assert policy.rating_named("Pants on fire").verdict is Verdict.REFUTED
    assert not (policy.public_form or policy.public_verdicts)
    assert "Half true (mixed)" in admin.get("/history").text
    assert "Half true" not in client_as(Role.MODERATOR).get("/history").text
