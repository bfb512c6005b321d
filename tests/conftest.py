import os
import shutil
import threading

import pytest
import waitress
from click.testing import CliRunner
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from claimdesk import migrations
from claimdesk.cli.main import main
from claimdesk.domain import Role
from claimdesk.services import signin
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage.tables.people import users
from claimdesk.web.app import create_app
from tests.standin import StandIn

pytest_plugins = ["tests.servers"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can reach the developer's own desk."""
    for name in [name for name in os.environ if name.startswith("CLAIMDESK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CLAIMDESK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def opened_desk():
    desk = Desk(Settings())
    migrations.upgrade(desk.database)
    yield desk
    desk.database.engine.dispose()


@pytest.fixture
def desk(home):
    yield from opened_desk()


@pytest.fixture(params=["sqlite", "postgres"])
def any_desk(request, home, monkeypatch):
    """A desk on each database in turn."""
    if request.param == "postgres":
        monkeypatch.setenv("CLAIMDESK_DATABASE_URL", request.getfixturevalue("postgres_url"))
    yield from opened_desk()


@pytest.fixture
def cli(monkeypatch):
    """Runs a command in this process, on the stand-in model."""
    monkeypatch.setattr("claimdesk.worker.model_stage.load_default_verifier", StandIn)

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    return run


@pytest.fixture
def app(desk):
    app = create_app(desk)
    app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
    return app


@pytest.fixture
def sign_in_path(desk):
    """Makes a user, and returns the path that signs them in."""

    def make(role=Role.ADMIN, name=None):
        user = {"name": name or role, "role": role, "session_stamp": signin.new_stamp()}
        with desk.database.write() as connection:
            key = connection.scalar(users.insert().values(user).returning(users.c.key))
        return f"/signin/{signin.link_token(desk, key)}"

    return make


@pytest.fixture
def client_as(app, sign_in_path):
    def make(role=Role.ADMIN, name=None):
        client = app.test_client()
        client.get(sign_in_path(role, name))
        return client

    return make


@pytest.fixture
def site(desk):
    """The site's URL on a real server, with CSRF protection on and no worker."""
    server = waitress.create_server(create_app(desk), host="127.0.0.1", port=0)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    yield f"http://127.0.0.1:{server.effective_port}"
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(server._map))
    thread.join(5)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page_as(browser, site, sign_in_path):
    """Opens a browser page that is signed in; its relative URLs point at the site."""
    contexts = []

    def make(role=Role.ADMIN, name=None, **options):
        contexts.append(browser.new_context(base_url=site, **options))
        page = contexts[-1].new_page()
        page.goto(sign_in_path(role, name))
        return page

    yield make
    for context in contexts:
        context.close()
