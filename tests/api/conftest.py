import pytest

from claimdesk.domain import Report, Role
from claimdesk.services import accounts, tokens
from claimdesk.services.indexing import store_reports
from claimdesk.web.app import create_app

BRIDGE = Report("r-1", "🌉 News.\r\nThe harbour bridge did not close in May.", "Bridge news")


def token_client(desk, role=Role.ADMIN, name=None):
    """A client with a new user's token, on an app with CSRF protection left on."""
    if not hasattr(desk, "test_app"):
        desk.test_app = create_app(desk)
        desk.test_app.testing = True
    client = desk.test_app.test_client()
    client.user = accounts.create(desk, name or f"api-{role}", role)
    client.token = tokens.create(desk, client.user, "tests")
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {client.token}"
    return client


@pytest.fixture
def api_as(desk):
    return lambda role, name=None: token_client(desk, role, name)


@pytest.fixture
def api(api_as):
    return api_as(Role.ADMIN)


@pytest.fixture
def any_api(any_desk):
    return token_client(any_desk)


@pytest.fixture
def add_bridge():
    return lambda desk: store_reports(desk, [BRIDGE])
