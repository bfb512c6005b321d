"""Time and peak memory of `claims import`, and the site's latency during a large upload.

python -m benchmarks.intake [claims|datafeed|upload]...    # all three by default
"""

import csv
import io
import json
import multiprocessing
import os
import random
import resource
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

lazy import requests
lazy import waitress
lazy import xlsxwriter

lazy from claimdesk import migrations
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.services.signin import owner_link_token
lazy from claimdesk.settings import Settings
lazy from claimdesk.web.app import create_app

CLAIMS = 100_000
FEED_BYTES = 200 * 2**20
WORDS = ["rents", "wages", "bridge", "rose", "fell", "harbour", "council", "café", "tolls", "in"]


def sentence(rng, words):
    return " ".join(rng.choices(WORDS, k=words)) + f", by {rng.randrange(10**6)}."


def write_claims(folder):
    rng = random.Random(0)
    header = ("claim", "speaker", "date", "source")
    rows = [
        (sentence(rng, 16), "The mayor", f"2026-03-{n % 28 + 1:02}", "Radio") for n in range(CLAIMS)
    ]
    with (folder / "claims.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    with (folder / "claims.jsonl").open("w") as file:
        file.writelines(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)
    with xlsxwriter.Workbook(folder / "claims.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([header, *rows]):
            sheet.write_row(number, 0, row)


def write_datafeed(folder):
    rng = random.Random(0)
    with (folder / "datafeed.json").open("w") as file:
        file.write('{"@type": "DataFeed", "dataFeedElement": [{"@type": "DataFeedItem"}')
        while file.tell() < FEED_BYTES:
            link = f"https://checks.example/{rng.randrange(10**12)}"
            review = {
                "@type": "ClaimReview",
                "author": {"@type": "Organization", "name": "Harbour Checks", "url": link},
                "claimReviewed": sentence(rng, 30),
                "datePublished": "2026-03-09",
                "itemReviewed": {
                    "appearance": [{"@type": "CreativeWork", "url": f"{link}/post"}],
                    "author": {"@type": "Person", "name": "The mayor"},
                    "datePublished": "2026-03-04",
                },
                "reviewRating": {"@type": "Rating", "alternateName": sentence(rng, 12)},
                "reviewBody": sentence(rng, 60),
                "url": link,
            }
            file.write("," + json.dumps({"@type": "DataFeedItem", "item": [review]}, indent=2))
        file.write("]}")


def apart(function, *arguments):
    """A child inherits its parent's peak memory, so the parent stays small."""
    process = multiprocessing.Process(target=function, args=arguments)
    process.start()
    process.join()


def time_import(path):
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "claimdesk", "claims", "import", path],
            env=os.environ | {"CLAIMDESK_HOME": home},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        summary = process.stderr.read().splitlines()[-1]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(summary)
    print(
        f"{path.name:14} {time.perf_counter() - started:5.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s CPU), peak {usage.ru_maxrss / 1024:.0f} MB: "
        f"{summary.partition(': ')[2]}"
    )


def serve(home, listener, pipe):
    desk = Desk(Settings(home=home))
    migrations.upgrade(desk.database)
    app = create_app(desk)
    app.config["WTF_CSRF_ENABLED"] = False
    options = {"sockets": [listener], "threads": 8, "_quiet": True}
    threading.Thread(target=waitress.serve, args=[app], kwargs=options, daemon=True).start()
    pipe.send(owner_link_token(desk))
    pipe.recv()
    pipe.send(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def time_upload(folder):
    """Submit claims from the form, which also write, while a file arrives and is stored."""
    listener = socket.create_server(("127.0.0.1", 0))
    site = f"http://127.0.0.1:{listener.getsockname()[1]}"
    pipe, other_end = multiprocessing.Pipe()
    multiprocessing.Process(
        target=serve, args=(folder / "home", listener, other_end), daemon=True
    ).start()
    session = requests.Session()
    session.get(f"{site}/signin/{pipe.recv()}").raise_for_status()
    content = io.BytesIO(b"Rents rose again.\n" * (FEED_BYTES // 18))
    request = requests.Request("POST", f"{site}/batches", files={"file": ("claims.txt", content)})
    prepared, replies, waits = session.prepare_request(request), [], []
    upload = threading.Thread(target=lambda: replies.append(session.send(prepared)))
    upload.start()
    while upload.is_alive():
        reply = session.post(site, {"claim": "Rents rose."}, allow_redirects=False)
        reply.raise_for_status()
        waits.append(reply.elapsed.total_seconds())
        time.sleep(0.05)
    if "/batches/b-" not in replies[0].url:
        sys.exit(f"The upload was not accepted: HTTP {replies[0].status_code}.")
    pipe.send("done")
    waits.sort()
    print(
        f"200 MB upload: {len(waits)} form posts, median {waits[len(waits) // 2] * 1000:.0f} ms, "
        f"slowest {waits[-1] * 1000:.0f} ms; web process peak {pipe.recv():.0f} MB"
    )


def main(parts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "claims" in parts:
            apart(write_claims, folder)
            for path in sorted(folder.glob("claims.*")):
                time_import(path)
        if "datafeed" in parts:
            apart(write_datafeed, folder)
            time_import(folder / "datafeed.json")
        if "upload" in parts:
            time_upload(folder)


if __name__ == "__main__":
    main(sys.argv[1:] or ["claims", "datafeed", "upload"])
