"""Indexing time, and the retrieval stage's time a claim as the reports grow tenfold.

python -m benchmarks.retrieval embedded|opensearch DATA/politifact [MOST_REPORTS]

Reports beyond the real ones are spliced from two of those, and tagged so that none is a copy.
"""

import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from types import SimpleNamespace

from benchmarks.recall import read
from benchmarks.results_out import open_desk
from claimdesk.domain import MAX_CLAIM_CHARACTERS, Report
from claimdesk.services.candidates import find_candidates
from claimdesk.services.reports import add_reports
from deploy.local.servers import OpenSearch

CLAIMS = 200
SMALL = 2_000
COMMON_WORDS = (
    "People said that the state would have more than one new year, and we can also say so"
)


def corpus(articles, chance):
    yield from (Report(row["id"], row["text"]) for row in articles)
    for number in count():
        first, second = (row["text"] for row in chance.sample(articles, 2))
        text = first[: len(first) // 2] + second[len(second) // 2 :]
        yield Report(f"spliced-{number}", text.replace(". ", f" x{number % 997}. "))


def commonest_words(articles):
    """The longest claim that is allowed, of the words that most articles have."""
    counts = Counter(word for row in articles[:500] for word in set(row["text"].lower().split()))
    return " ".join(word for word, _ in counts.most_common(500))[:MAX_CLAIM_CHARACTERS]


def median_milliseconds(desk, texts):
    times = []
    for text in texts:
        claim = SimpleNamespace(key=1, text=text, date=None, report_ids=None, attached_ids=None)
        started = time.perf_counter()
        [found] = find_candidates(desk, [claim])
        times.append(time.perf_counter() - started)
        if not found.report_ids:
            sys.exit(f"Nothing was found for {text!r}.")
    return 1_000 * statistics.median(times)


def measure(desk, data, most):
    chance = random.Random(0)
    articles = read(data / "reports.jsonl.gz")
    real = [row["claim"] for row in chance.sample(read(data / "train.jsonl.gz"), CLAIMS)]
    kinds = (real, [COMMON_WORDS] * 20, [commonest_words(articles)] * 10)
    reports, stored, indexing = corpus(articles, chance), 0, 0.0
    print("reports  searchable after s  ms a claim: real  common words  2,000 characters of them")
    for size in sorted({SMALL, 10 * SMALL, len(articles), 10 * len(articles)}):
        if size > most:
            break
        started = time.perf_counter()
        stored += add_reports(desk, islice(reports, size - stored)).added
        indexing += time.perf_counter() - started
        median_milliseconds(desk, real)  # warms the caches, and Java's compiler
        a, b, c = (median_milliseconds(desk, texts) for texts in kinds)
        print(f"{stored:7,} {indexing:19.1f} {a:17.1f} {b:13.1f} {c:25.1f}", flush=True)


def main(engine, data, most="1000000"):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(OpenSearch(folder)).url if engine == "opensearch" else None
        desk = open_desk(folder / "home", search_url=url, database_url=None, broker_url=None)
        stack.callback(desk.database.engine.dispose)
        measure(desk, Path(data), int(most))


if __name__ == "__main__":
    main(*sys.argv[1:])
