"""`claimdesk check`."""

import unicodedata
from typing import Any

import click

from claimdesk.cli.context import open_desk, tell, wait_until
from claimdesk.cli.progress import echo_json
from claimdesk.domain import Claim, ClaimdeskError, InputError, Status, clean_claim_text
from claimdesk.intake.values import SURROGATE
lazy from claimdesk.services.results import result_of
lazy from claimdesk.services.submission import submit


@click.command()
@click.argument("claim")
@click.option("--json", "as_json", is_flag=True, help="Print the result record.")
def check(claim: str, as_json: bool) -> None:
    """Verify one claim, store it and print the result."""
    if SURROGATE.search(claim):
        raise InputError("The claim has bytes that are not text in this terminal's encoding.")
    text = clean_claim_text(claim)
    desk = open_desk()
    claim_id = submit(desk, Claim(text))
    wait_until(desk, lambda: result_of(desk, claim_id)["status"] in (Status.DONE, Status.FAILED))
    result = result_of(desk, claim_id)
    if as_json:
        echo_json(result)
    if result["status"] == Status.FAILED:
        raise ClaimdeskError(result["error"])
    if not as_json:
        click.echo("\n".join(map(_printable, _lines(result))))
    if result["notice"]:
        tell(result["notice"])


def _lines(result: dict[str, Any]) -> list[str]:
    likeliest, share = max(result["probabilities"].items(), key=lambda pair: pair[1])
    sureness = f"{min(share, 0.99):.0%}"
    if share > result["confidence"]:
        sureness = f"it leans to {likeliest} at {sureness}, which is too little to decide"
    verdict = result["verdict"].replace("_", " ").capitalize()
    lines = [f"{verdict} ({sureness})", result["rationale"]]
    for number, span in enumerate(result["evidence"], start=1):
        source = filter(None, [span["title"] or span["report"], span["published"], span["url"]])
        lines += ["", f"[{number}] {span['stance']}: {span['text']}", f"    {', '.join(source)}"]
    return lines


def _printable(line: str) -> str:
    """A report's control characters must not drive the terminal."""
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in line)
