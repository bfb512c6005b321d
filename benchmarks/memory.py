"""A model worker's resident memory, as it works through thousands of distinct claims.

python -m benchmarks.memory CLAIMS REPORTS [--claims 5000]

The worker is `claims import --wait` with the real models, searching all of the reports.
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil

from claimdesk.evaluation.bench import Installation, choose_workload
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings
from claimdesk.storage.claims import count_unfinished

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PARTS = 10
SAMPLE_SECONDS = 0.25


def samples(desk, worker, claims):
    """Yield how many claims are done and the worker's megabytes, until all are."""
    process = psutil.Process(worker.pid)
    most = 0
    while worker.poll() is None:
        with desk.database.read() as connection:
            waiting = count_unfinished(connection)
        # The queue first grows, while the claims are imported.
        most = max(most, waiting)
        if 0 < waiting < most:
            with suppress(psutil.NoSuchProcess):
                yield claims - waiting, process.memory_info().rss / 1e6
        time.sleep(SAMPLE_SECONDS)


@click.command()
@click.argument("claims_file", type=FILE)
@click.argument("reports_file", type=FILE)
@click.option("--claims", default=5_000)
def main(claims_file, reports_file, claims):
    work = choose_workload(
        claims_file, reports_file, claims=claims, spare=0, reports=sys.maxsize, seed=0
    )
    with tempfile.TemporaryDirectory() as home:
        installation = Installation(Path(home))
        installation.add_reports(work.reports)
        file = installation.write_claims(work.claims)
        with (Path(home) / "messages").open("w+") as messages:
            worker = installation.start("claims", "import", file, "--wait", messages=messages)
            desk, sizes, next_line = Desk(Settings(home=Path(home))), [], claims / PARTS
            for done, size in samples(desk, worker, claims):
                sizes.append(size)
                if done >= next_line:
                    print(
                        f"{done:6,} claims: {min(sizes):,.0f} to {max(sizes):,.0f} MB", flush=True
                    )
                    sizes, next_line = [size], done + claims / PARTS
            messages.seek(0)
            if worker.returncode:
                sys.exit(messages.read())
        print(f"{claims:6,} claims: at most {max(sizes, default=0):,.0f} MB")


if __name__ == "__main__":
    main()
