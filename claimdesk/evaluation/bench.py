"""Timing the product's commands, from start to exit, beside the papers' configuration."""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import IO

from claimdesk.domain import ClaimdeskError, InputError, Report
from claimdesk.intake.claims import read_claims
from claimdesk.intake.gold import every_row
from claimdesk.intake.reports import read_reports
from claimdesk.settings import Settings
lazy from claimdesk.models.reference import cases_for, reference_seconds

SERVER_SETTINGS = {f"CLAIMDESK_{name}_URL" for name in ("DATABASE", "BROKER", "SEARCH", "PUBLIC")}


@dataclass(frozen=True, slots=True)
class Workload:
    claims: list[str]
    # Claims that the bulk run does not see, for the form.
    spare_claims: list[str]
    reports: list[Report]


def choose_workload(
    claims_file: Path, corpus: Path, *, claims: int, spare: int, reports: int, seed: int
) -> Workload:
    """Distinct claims and their own reports, filled up with other reports."""
    shuffler = random.Random(seed)
    distinct = list({c.text: c for c in every_row(claims_file, read_claims(claims_file))}.values())
    if len(distinct) < claims + spare:
        raise InputError(f"{claims_file.name} needs {claims + spare} distinct claims for this run.")
    chosen = shuffler.sample(distinct, claims + spare)
    own = {report_id for claim in chosen for report_id in claim.reports or ()}
    stored = list(every_row(corpus, read_reports(corpus)))
    shuffler.shuffle(stored)
    stored.sort(key=lambda report: report.id not in own)
    texts = [claim.text for claim in chosen]
    return Workload(texts[:claims], texts[claims:], stored[:reports])


class Installation:
    """An embedded desk in its own folder, reached only through the command line."""

    def __init__(self, home: Path) -> None:
        self._home = home
        kept = {name: value for name, value in os.environ.items() if name not in SERVER_SETTINGS}
        self._environment = kept | {"CLAIMDESK_HOME": str(home)}

    def start(
        self, *arguments: str | Path, messages: IO[str] | int = subprocess.PIPE
    ) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [sys.executable, "-m", "claimdesk", *arguments],
            env=self._environment,
            stdout=subprocess.DEVNULL,
            stderr=messages,
            text=True,
        )

    def seconds_to_run(self, *arguments: str | Path) -> float:
        started = time.perf_counter()
        process = self.start(*arguments)
        _, messages = process.communicate()
        if process.returncode:
            raise ClaimdeskError(f"`claimdesk {arguments[0]}` failed: {messages.strip()[-500:]}")
        return time.perf_counter() - started

    def add_reports(self, reports: Iterable[Report]) -> float:
        rows = ({"id": r.id, "text": r.text, "title": r.title} for r in reports)
        return self.seconds_to_run("reports", "add", self._write("reports.jsonl", rows))

    def import_claims(self, claims: Iterable[str], *options: str) -> float:
        return self.seconds_to_run("claims", "import", self.write_claims(claims), *options)

    def write_claims(self, claims: Iterable[str]) -> Path:
        return self._write("claims.jsonl", ({"claim": claim} for claim in claims))

    def _write(self, name: str, rows: Iterable[object]) -> Path:
        with (self._home / name).open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return self._home / name


def time_reference(workload: Workload, claims: int, settings: Settings) -> float:
    """Mean seconds a claim, in a process of its own that gives its memory back."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(
            _reference, workload.claims[:claims], workload.reports, settings
        ).result()


def _reference(claims: Sequence[str], reports: Sequence[Report], settings: Settings) -> float:
    return mean(reference_seconds(cases_for(claims, reports), settings))
