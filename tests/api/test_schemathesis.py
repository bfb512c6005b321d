"""Generated requests, good and bad, checked against the OpenAPI document.

A longer search: SCHEMATHESIS_ARGUMENTS="--max-examples 100" pytest tests/api/test_schemathesis.py
"""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from claimdesk.domain import Claim
from claimdesk.intake.fetch import GuardedSession
from claimdesk.services import uploads
from claimdesk.services.submission import submit
from claimdesk.storage.batches import Kind
from tests.api.moderator import Moderator
from tests.standin import drain

SHORT_RUN = "--phases examples,fuzzing --max-examples 5"


@pytest.fixture(autouse=True, params=["sqlite", "postgres"])
def database(request, home, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("CLAIMDESK_DATABASE_URL", request.getfixturevalue("postgres_url"))


@pytest.fixture(autouse=True)
def unhindered_and_offline(home, monkeypatch):
    """Generated addresses belong to strangers, so nothing may be sent to them."""

    def unreachable(*_, **__):
        raise requests.ConnectionError

    monkeypatch.setattr(GuardedSession, "request", unreachable)
    monkeypatch.setenv("CLAIMDESK_API_REQUESTS_PER_MINUTE", "1000000")


def test_the_api_keeps_to_its_document(desk, site, api, add_bridge, tmp_path, monkeypatch):
    add_bridge(desk)
    submit(desk, Claim("The harbour bridge did close in May.", id="0"))
    drain(desk)
    Moderator(desk).publish("0", "Refuted")
    batch_id = uploads.upload(desk, Kind.CLAIMS, io.BytesIO(b"Rents rose"), preview=True)
    uploads.read_uploads(desk)
    monkeypatch.setenv("BATCH_ID", batch_id)
    config = Path(__file__).with_name("schemathesis.toml")
    command = [Path(sys.executable).with_name("schemathesis"), "--config-file", config, "run"]
    command += [f"{site}/api/v1/openapi.json", "--header", f"Authorization: Bearer {api.token}"]
    command += os.environ.get("SCHEMATHESIS_ARGUMENTS", SHORT_RUN).split()

    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    print(run.stdout, run.stderr)
    assert run.returncode == 0
