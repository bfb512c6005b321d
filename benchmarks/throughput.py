"""Claims a second through Celery, Redis, Postgres and OpenSearch, with the stand-in model.

    python -m benchmarks.throughput [--claims N] [--stored N]

The time runs from the first claim's acceptance until the last has its verdict. Each claim is
searched for, gets 30 candidate reports, and stores a run with its spans.
"""

import random
import tempfile
import time
from pathlib import Path

import click
import sqlalchemy as sa
from more_itertools import chunked

from claimdesk.domain import Claim, Report
from claimdesk.services import submission
from claimdesk.services.indexing import store_reports
from claimdesk.storage.tables import core
from claimdesk.storage.tables.review import reviews
from deploy.local.cluster import KINDS
from tests.cluster.rig import Rig, rows
from tests.servers import all_started

REPORTS = 2_000
WORDS = [f"word{number}" for number in range(5_000)]
WARM_UP_CLAIMS = 2_000


def sentence(chance):
    return " ".join(chance.choices(WORDS, k=12)) + "."


def carry(rig, texts):
    started = time.perf_counter()
    for some in chunked(texts, submission.CLAIMS_PER_TRANSACTION):
        with rig.desk.database.write() as connection:
            new = [Claim(text, submission.new_claim_id()) for text in some]
            submission.accept(connection, new, urgent=False)
        rig.desk.wake()
    rig.wait_until_ended(seconds=3600)
    return len(texts) / (time.perf_counter() - started)


def multiply_finished_claims(desk, copies):
    """Copy the stored claims with their runs, spans and reviews, under new keys."""
    keys = {"key", "claim_key", "run_key"}
    copy = sa.func.generate_series(1, copies).column_valued("copy", joins_implicitly=True)
    with desk.database.write() as connection:
        step = connection.scalar(sa.select(sa.func.max(core.runs.c.key)))
        # The copies are consistent by construction, and checking them would take minutes.
        connection.exec_driver_sql("SET LOCAL session_replication_role = replica")
        for table in (core.claims, core.runs, core.spans, reviews):
            shifted = {name: table.c[name] + copy * step for name in keys & {*table.c.keys()}}
            for name in {"id", "fingerprint"} & {*table.c.keys()}:
                shifted[name] = sa.func.md5(sa.func.concat(table.c[name], copy))
            values = sa.select(*(shifted.get(column.name, column) for column in table.c))
            connection.execute(table.insert().from_select(table.c.keys(), values))
        for name in ("claims", "runs"):
            connection.execute(sa.select(sa.func.setval(f"{name}_key_seq", (copies + 1) * step)))
    with desk.database.engine.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        # As an installation that grew to this size over months would be.
        connection.exec_driver_sql("VACUUM ANALYZE")
        connection.exec_driver_sql("CHECKPOINT")


@click.command()
@click.option("--claims", default=10_000)
@click.option("--stored", default=0, help="Measure again with this many claims stored.")
def main(claims, stored):
    chance = random.Random(0)
    sentences = [[sentence(chance) for _ in range(7)] for _ in range(REPORTS)]

    def texts(count):
        return [
            f"{chance.choice(chance.choice(sentences))} {sentence(chance)}" for _ in range(count)
        ]

    with (
        tempfile.TemporaryDirectory() as folder,
        all_started() as servers,
        Rig(Path(folder), *servers) as rig,
    ):
        store_reports(rig.desk, [Report(f"r{n}", " ".join(s)) for n, s in enumerate(sentences)])
        for kind in KINDS:
            rig.start("worker", kind)
        carry(rig, texts(WARM_UP_CLAIMS))

        def measure():
            [(before,)] = rows(rig.desk, sa.select(sa.func.count()).select_from(core.claims))
            rate = carry(rig, texts(claims))
            undecided = sa.select(core.claims.c.id).where(core.claims.c.status != "done")
            assert not rows(rig.desk, undecided.limit(1))
            print(f"{before:>9,} claims stored: {rate:,.0f} claims a second", flush=True)

        measure()
        if stored:
            multiply_finished_claims(rig.desk, stored // (WARM_UP_CLAIMS + claims))
            measure()


if __name__ == "__main__":
    main()
