"""Timing the form, over HTTP, as a browser's requests would go."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import median

import psutil
import requests

from claimdesk.domain import ClaimdeskError
from claimdesk.evaluation.bench import Installation

POLL_SECONDS = 0.1
GIVE_UP_SECONDS = 600


class Site:
    def __init__(self, link: str, process_id: int) -> None:
        self._process = psutil.Process(process_id)
        self._session = requests.Session()
        self._session.trust_env = False
        form = self._session.get(link)
        self._url = form.url
        self._token = re.findall(r'name="csrf_token" value="([^"]+)"', form.text)[0]

    def seconds_to_answer(self, claims: Sequence[str]) -> tuple[float, float]:
        """The median times until the page shows the verdict, and the rationale."""
        to_verdict, to_rationale = zip(*map(self._submit, claims), strict=True)
        return median(to_verdict), median(to_rationale)

    def megabytes(self) -> tuple[float, float]:
        """The resident memory of the web process, and of its worker."""
        worker = max(child.memory_info().rss for child in self._process.children())
        return self._process.memory_info().rss / 1e6, worker / 1e6

    def _submit(self, claim: str) -> tuple[float, float]:
        started, to_verdict = time.perf_counter(), None
        page = self._session.post(self._url, {"claim": claim, "csrf_token": self._token})
        while (seconds := time.perf_counter() - started) < GIVE_UP_SECONDS:
            if to_verdict is None and 'aria-label="Verdict"' in page.text:
                to_verdict = seconds
            if to_verdict is not None and 'data-status="done"' in page.text:
                return to_verdict, seconds
            time.sleep(POLL_SECONDS)
            page = self._session.get(page.url)
        raise ClaimdeskError("A claim from the form got no verdict.")


@contextmanager
def serving(installation: Installation) -> Iterator[Site]:
    server = installation.start("serve", "--port", "0")
    try:
        links = (line.strip() for line in server.stderr or () if "/signin/" in line)
        if (link := next(links, None)) is None:
            raise ClaimdeskError("`claimdesk serve` did not start.")
        yield Site(link, server.pid)
    finally:
        server.terminate()
        server.communicate()
