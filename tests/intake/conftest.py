import pytest

from claimdesk.intake.claims import read_claims
from claimdesk.intake.records import ReadOptions
from claimdesk.intake.reports import read_reports
from tests.intake.sites import Site


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def claims_in(save):
    return lambda name, content, **options: list(
        read_claims(save(name, content), ReadOptions(**options))
    )


@pytest.fixture
def reports_in(save):
    return lambda name, content, **options: list(
        read_reports(save(name, content), ReadOptions(**options))
    )


@pytest.fixture
def loopback():
    with Site() as site:
        yield site


@pytest.fixture
def on_loopback(loopback, home, monkeypatch):
    """A site that the desk may fetch from, and its only Wikipedia. Ask for it before `desk`."""
    monkeypatch.setenv("CLAIMDESK_INTERNAL_HOSTS", loopback.host)
    monkeypatch.setenv("CLAIMDESK_WIKIPEDIA_URL", f"{loopback.url}/w/api.php")
    return loopback
