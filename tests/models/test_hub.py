import os
import subprocess
import sys

import pytest

from claimdesk.domain import Unavailable
from claimdesk.models import hub
from claimdesk.models.weights import CALIBRATION, SHIPPED, Weights

ABSENT = hub.BaseModel("claimdesk-tests/absent", files=("config.json",))


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(hub, "hf_hub_download", refuse)


def test_a_downloaded_model_needs_no_network(request):
    folder = hub.locate(hub.SENTENCE_ENCODER)
    request.getfixturevalue("offline")
    assert hub.locate(hub.SENTENCE_ENCODER) == folder


@pytest.mark.parametrize("name", ["claimdesk-tests/absent", "absent"])
def test_the_models_folder_comes_first(tmp_path, offline, name):
    (tmp_path / name).mkdir(parents=True)
    (tmp_path / name / "config.json").touch()
    assert hub.locate(ABSENT, tmp_path) == tmp_path / name


def test_a_failed_download_names_the_model_the_cause_and_the_cure(offline):
    with pytest.raises(Unavailable, match=r"absent could not .*no route.*CLAIMDESK_MODELS_DIR"):
        hub.locate(ABSENT)


def test_a_download_works_with_a_timeout_that_means_never(tmp_path):
    # Without the first request's open connection, the timeout is also the time to connect.
    program = """
import huggingface_hub
from claimdesk.models import hub
for model in (hub.SENTENCE_ENCODER, hub.CROSS_ENCODER):
    hub.locate(hub.BaseModel(model.name, model.revision, ("config.json",)))
    huggingface_hub.close_session()
"""
    variables = {"HF_HOME": str(tmp_path), "HF_HUB_ETAG_TIMEOUT": "2000000000"}
    subprocess.run([sys.executable, "-c", program], env=os.environ | variables, check=True)
    assert len(list(tmp_path.glob("hub/*/snapshots/*/config.json"))) == 2


def test_missing_or_damaged_weights_are_named(tmp_path):
    with pytest.raises(Unavailable, match="CLAIMDESK_WEIGHTS_DIR"):
        Weights.read(tmp_path)
    with pytest.raises(Unavailable, match=r"calibration\.json is damaged"):
        Weights(SHIPPED, {CALIBRATION: b"{"}).calibration()
