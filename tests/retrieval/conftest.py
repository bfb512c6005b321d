import secrets

import pytest

from claimdesk.settings import Settings


@pytest.fixture
def embedded_settings(tmp_path):
    return Settings(home=tmp_path, search_url=None)


@pytest.fixture
def server_settings(tmp_path, search_server):
    return Settings(home=tmp_path, search_url=search_server.url, search_prefix=secrets.token_hex(6))


@pytest.fixture(params=["embedded_settings", "server_settings"])
def index_settings(request):
    return request.getfixturevalue(request.param)
