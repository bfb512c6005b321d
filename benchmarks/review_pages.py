"""How fast the queue and the claim pages answer with 100,000 claims stored.

python -m benchmarks.review_pages sqlite|postgres [CLAIMS]

Claims enter through the product's own code. Their runs are made up, with five spans each, since no
model takes part in a page. Requests go through the whole application, without a socket.
"""

import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa
from more_itertools import chunked

from claimdesk import migrations
from claimdesk.domain import Claim, Report, Role, Stance, Status, Verdict
from claimdesk.services import accounts, signin, submission, triage
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage import arrivals, batches, reports
from claimdesk.storage.tables.core import claims, jobs, runs, spans
from claimdesk.web.app import create_app
from deploy.local.servers import Postgres

REQUESTS = 40
chance = random.Random(0)
WORDS = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(3, 9))) for _ in range(5_000)]
SCORES = dict.fromkeys(["relevance", "richness", "salience", "novelty", "overall"], 0.5)


def words(count):
    return " ".join(chance.choices(WORDS, k=count))


def fill(desk, count):
    corpus = [Report(f"r{n}", words(700), words(6)) for n in range(500)]
    texts = [words(16) for _ in range(count)]
    # One claim in twenty repeats an earlier one.
    new = [Claim(texts[n if n % 20 else n // 40], f"c{n}") for n in range(count)]
    with desk.database.write() as connection:
        reports.store(connection, corpus)
        batch = batches.create(connection, kind="claims", name="big.csv", state="read")
    for some in chunked(new, 1_000):
        with desk.database.write() as connection:
            keys = submission.accept(connection, some, urgent=False, batch_key=batch.key).added_keys
            add_runs(connection, keys, corpus)
    return batch.id


def add_runs(connection, keys, corpus):
    results = [
        {"key": key, "verdict": chance.choice(list(Verdict)), "confidence": chance.uniform(0.3, 1)}
        for key in keys
    ]
    read = chance.sample(corpus, 30)
    run = runs.insert().values(
        model="made-up",
        probabilities=dict.fromkeys(Verdict, 0.25),
        rationale=f"{words(30)} [1].",
        reports_read=[report.id for report in read],
    )
    connection.execute(run, [result | {"claim_key": result["key"]} for result in results])
    some_runs = sa.select(runs.c.key).where(runs.c.key.between(keys[0], keys[-1]))
    for number, report in enumerate(read[:5], start=1):
        span = {"number": number, "report_id": report.id, "start": 900, "end": 1_050}
        span |= {"text": report.text[900:1_050], "stance": chance.choice(list(Stance))}
        values = [*map(sa.literal, span.values()), sa.literal(SCORES, sa.JSON)]
        connection.execute(
            spans.insert().from_select(["run_key", *span, "scores"], some_runs.add_columns(*values))
        )
    latest = {name: runs.c[name] for name in ("verdict", "confidence")}
    update = claims.update().where(claims.c.key == runs.c.key, claims.c.key.in_(keys))
    connection.execute(update.values(status=Status.DONE, run_key=runs.c.key, **latest))
    connection.execute(jobs.delete())
    arrivals.note_runs(connection, keys)


def pages(count, batch_id):
    filters = [
        "verdict=refuted&confidence=high",
        "state=all&sort=newest",
        "state=published",
        "state=new_reports",
        f"batch={batch_id}",
        "tag=election",
        "assignee=ana",
        "since=2020-01-01",
        "q=nowhere",
    ]
    return {
        "queue": lambda: "/review",
        **{f"queue, {query}": lambda query=query: f"/review?{query}" for query in filters},
        "queue, search for two words": lambda: f"/review?q={words(2)}",
        "next claim": lambda: "/review/next",
        "review screen": lambda: f"/review/{chance.randint(1, count)}",
        "claim page": lambda: f"/claims/c{chance.randrange(count)}",
    }


def measure(desk, count):
    migrations.upgrade(desk.database)
    batch_id = fill(desk, count)
    ana = accounts.create(desk, "ana", Role.MODERATOR)
    triage.tag(desk, range(1, count, 20), ana.key, "election")
    triage.assign(desk, range(1, count, 100), ana.key, "ana")
    if desk.database.engine.dialect.name == "postgresql":
        # What autovacuum does within a minute of an import.
        with desk.database.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as c:
            c.exec_driver_sql("VACUUM ANALYZE")
    client = create_app(desk).test_client()
    client.get(f"/signin/{signin.link_token(desk, ana.key)}")
    print(f"{count:,} claims, {REQUESTS} requests a page\n{'page':45} median ms  95th ms")
    for name, path in pages(count, batch_id).items():
        times = [timed(client, path()) for _ in range(REQUESTS + 1)][1:]
        slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(f"{name:45} {statistics.median(times):9.1f} {slow:8.1f}", flush=True)


def timed(client, path):
    started = time.perf_counter()
    response = client.get(path)
    elapsed = time.perf_counter() - started
    if response.status_code != 200 and not (response.location or "").startswith("/review/"):
        sys.exit(f"{path} answered {response.status}")
    return elapsed * 1_000


def main(database, count="100000"):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = (
            stack.enter_context(Postgres(folder)).new_database() if database == "postgres" else None
        )
        desk = Desk(Settings(home=folder / "home", database_url=url, broker_url=None))
        stack.callback(desk.database.engine.dispose)
        measure(desk, int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
