"""The product as a new user meets it: an installed wheel, the real models and a browser."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from claimdesk.services.demo import demo_corpus

ROOT = Path(__file__).parent.parent
# The first run on a machine downloads the models.
PATIENCE_MILLISECONDS = 600_000


@pytest.fixture
def start(tmp_path):
    """Starts the wheel's own command, outside the checkout."""
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target, ROOT]
    subprocess.run(pip, check=True)
    started = []

    def run(*arguments):
        started.append(
            subprocess.Popen(
                [target / "bin" / "claimdesk", *arguments],
                cwd=tmp_path,
                env=os.environ | {"PYTHONPATH": str(target)},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        return started[-1]

    yield run
    for process in started:
        process.kill()


def output_of(process):
    output, messages = process.communicate()
    assert process.returncode == 0, messages
    return output


def test_the_demo_from_the_form_to_the_export(start, browser, tmp_path):
    server = start("serve", "--demo", "--port", "0")
    link = next(line.strip() for line in server.stderr if "/signin/" in line)
    page = browser.new_page()
    page.goto(link)
    page.get_by_role("button", name="The Marrowby harbour bridge closed in May.").click()
    expect(page.locator(".rationale")).to_contain_text(
        "The evidence refutes the claim because", timeout=PATIENCE_MILLISECONDS
    )
    expect(page.locator(".evidence").first).to_contain_text("Sample report")
    page.close()

    corpus = demo_corpus()
    examples = {
        claim: verdict for verdict, claims in corpus["examples"].items() for claim in claims
    }
    (tmp_path / "claims.jsonl").write_text("\n".join(json.dumps({"claim": c}) for c in examples))
    output_of(start("claims", "import", "claims.jsonl", "--wait"))
    results = [json.loads(line) for line in output_of(start("claims", "export")).splitlines()]
    assert {result["claim"]: result["verdict"] for result in results} == examples
    texts = {report["id"]: report["text"] for report in corpus["reports"]}
    for span in (span for result in results for span in result["evidence"]):
        assert texts[span["report"]][span["start"] : span["end"]] == span["text"]

    children = psutil.Process(server.pid).children()
    server.terminate()
    assert server.wait() == 0
    assert psutil.wait_procs(children, timeout=30)[1] == []
