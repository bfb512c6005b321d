import pytest

from claimdesk.domain import Role
from tests.desk.world import Moderator, stock


@pytest.fixture
def keys(desk):
    return stock(desk)


@pytest.fixture
def ana(desk, client_as):
    return Moderator(desk, client_as(Role.MODERATOR, "ana"))


@pytest.fixture
def ben(desk, client_as):
    return Moderator(desk, client_as(Role.MODERATOR, "ben"))
