"""Exports through the site, the site's latency meanwhile, and what webhooks cost.

python -m benchmarks.results_out [CLAIMS]    # 30,000 by default, each with five spans
"""

import multiprocessing
import random
import socket
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import requests
from more_itertools import chunked

from benchmarks.intake import apart, sentence, serve
lazy from claimdesk import migrations
lazy from claimdesk.domain import Event, Verdict
lazy from claimdesk.services import delivery, events, webhooks
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.settings import Settings
lazy from claimdesk.storage.tables.core import claims, runs, spans

EVENTS = 2_000
SCORES = dict.fromkeys(["relevance", "richness", "salience", "novelty", "overall"], 0.812345)


def open_desk(home, **settings):
    desk = Desk(Settings(home=home, **settings))
    migrations.upgrade(desk.database)
    return desk


def fill(home, count):
    rng = random.Random(0)
    found = {"verdict": "refuted", "confidence": 0.7}
    run = found | {"model": "m", "probabilities": dict.fromkeys(Verdict, 0.25), "reports_read": []}
    span = {"report_id": "r-1", "start": 0, "end": 150, "stance": "refutes", "scores": SCORES}
    span |= {"title": "Harbour news", "url": "https://news.example/2026/harbour"}
    keys = range(1, count + 1)
    with open_desk(home).database.write() as connection:
        connection.execute(
            claims.insert().values(status="done", **found),
            [{"key": n, "id": f"c-{n}", "text": sentence(rng, 16), "run_key": n} for n in keys],
        )
        connection.execute(
            runs.insert().values(**run),
            [{"key": n, "claim_key": n, "rationale": sentence(rng, 40)} for n in keys],
        )
        connection.execute(
            spans.insert().values(**span),
            [
                {"run_key": n, "number": m, "text": sentence(rng, 22)}
                for n in keys
                for m in range(5)
            ],
        )


def percentiles(waits):
    waits = sorted(waits)
    median, high = (1000 * waits[int(len(waits) * share)] for share in (0.5, 0.95))
    return f"claim page median {median:.0f} ms, 95th percentile {high:.0f} ms"


def time_exports(home, count):
    listener = socket.create_server(("127.0.0.1", 0))
    site = f"http://127.0.0.1:{listener.getsockname()[1]}"
    pipe, other_end = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(home, listener, other_end), daemon=True).start()
    session = requests.Session()
    session.get(f"{site}/signin/{pipe.recv()}").raise_for_status()

    def page_seconds():
        time.sleep(0.1)
        reply = session.get(f"{site}/claims/c-1")
        reply.raise_for_status()
        return reply.elapsed.total_seconds()

    def download(file_format, sizes):
        reply = session.get(f"{site}/export/file?format={file_format}", stream=True)
        reply.raise_for_status()
        sizes.append(sum(map(len, reply.iter_content(1 << 16))))

    print(f"idle: {percentiles([page_seconds() for _ in range(30)])}")
    for file_format in ("jsonl", "csv", "xlsx"):
        started, sizes, waits = time.perf_counter(), [], []
        export = threading.Thread(target=download, args=(file_format, sizes))
        export.start()
        while export.is_alive():
            waits.append(page_seconds())
        print(
            f"{file_format}: {count / (time.perf_counter() - started):,.0f} claims/s, "
            f"{sizes[0] / 2**20:.0f} MB; {percentiles(waits)}"
        )
    pipe.send("done")
    print(f"web process peak {pipe.recv():.0f} MB")


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def time_webhooks(home):
    receiver = HTTPServer(("127.0.0.1", 0), Receiver)
    # A server cannot be pickled, which the default way to start a process needs.
    multiprocessing.get_context("fork").Process(target=receiver.serve_forever, daemon=True).start()
    host = f"127.0.0.1:{receiver.server_port}"
    desk = open_desk(home, internal_hosts=host)

    def announcing_milliseconds():
        started = time.process_time()
        with desk.database.write() as connection:
            for keys in chunked(range(1, EVENTS + 1), desk.settings.batch_size):
                events.announce(connection, Event.READY, keys)
        return 1000 * (time.process_time() - started) / EVENTS

    print(f"outbox, no endpoint: {announcing_milliseconds():.3f} ms of CPU a verdict")
    endpoint = webhooks.add(desk, f"http://{host}/", [Event.READY])
    print(f"outbox, one endpoint: {announcing_milliseconds():.3f} ms of CPU a verdict")
    owed, started = webhooks.find(desk, endpoint.id).waiting, time.perf_counter()
    for sender in delivery.start_webhook_senders(desk):
        sender.join()
    sent = owed - webhooks.find(desk, endpoint.id).waiting
    rate = sent / (time.perf_counter() - started)
    print(f"delivered {sent:,} of {owed:,} on loopback, {rate:.0f}/s")


if __name__ == "__main__":
    claim_count = int(sys.argv[1]) if sys.argv[1:] else 30_000
    if claim_count < EVENTS:
        sys.exit(f"Give at least {EVENTS:,} claims: that many are announced.")
    with tempfile.TemporaryDirectory() as folder:
        apart(fill, Path(folder), claim_count)
        time_exports(Path(folder), claim_count)
        time_webhooks(Path(folder))
