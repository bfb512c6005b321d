import pytest

from claimdesk.models.pipeline import load_verifier
from claimdesk.settings import Settings


@pytest.fixture(scope="package")
def verifier():
    return load_verifier(Settings())
