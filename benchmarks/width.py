"""Times every command, page and API call on a small and a large desk, slowest first.

python -m benchmarks.width [--only commands|requests] [--cpu]

The model is the tests' stand-in. Each call is made once, and requests go through the whole
application without a socket. It fails if a call fails or is missing from the table, or if a
command that needs no model takes over 0.7 s on the small desk. The stand-in reads reports with a
slow pattern, which is most of the time of the commands that check claims on the large desk.
"""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
import requests
from filelock import FileLock
from flask import request

from benchmarks.width_commands import UNTIMED, WITH_MODELS, run_commands
from benchmarks.width_desks import LARGE, SMALL, publisher, set_scene
from benchmarks.width_requests import send_requests
from claimdesk.cli.main import main as claimdesk
from claimdesk.domain import Role
from claimdesk.services import accounts, signin, tokens
from claimdesk.web.app import create_app
from deploy.local.servers import free_port

START_SECONDS = 0.7
SERVE_SECONDS = 3
ROOT = Path(__file__).parent.parent


class Table:
    def __init__(self, clock):
        self.clock = clock
        self.seconds = defaultdict(dict)

    @contextmanager
    def timing(self, scene, call, note=""):
        started = self.clock()
        yield
        self.seconds[call, note][scene.size] = self.clock() - started

    def show(self):
        print("large ms  small ms")
        for (call, note), each in sorted(self.seconds.items(), key=lambda row: -row[1][LARGE]):
            name = f"{call}: {note}" if note else call
            print(f"{each[LARGE] * 1000:8,.0f}  {each[SMALL] * 1000:8,.0f}  {name}")


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def in_scene(scene):
    """What a command's process needs to find this desk, and no other."""
    others = {k: v for k, v in os.environ.items() if not k.startswith("CLAIMDESK_")}
    own = {
        "CLAIMDESK_HOME": str(scene.desk.settings.home),
        "CLAIMDESK_INTERNAL_HOSTS": scene.site.removeprefix("http://"),
        "PYTHONPATH": str(ROOT),
    }
    return {"cwd": scene.folder, "env": others | own}


def run(table, scene, command, *arguments, note="", stdin=""):
    module = "tests.cluster.standin_cli" if command in WITH_MODELS else "claimdesk"
    line = [sys.executable, "-m", module, *command.split(), *arguments]
    with table.timing(scene, command, note):
        ended = subprocess.run(line, input=stdin.encode(), capture_output=True, **in_scene(scene))
    if ended.returncode:
        sys.exit(f"`{command}` failed: {ended.stderr.decode()}")
    return ended.stdout.decode(errors="replace")


def time_serve(table, scene):
    port = free_port()
    line = [sys.executable, "-m", "claimdesk", "serve", "--port", str(port)]
    # While the lock is held, serve's worker waits and loads no model.
    with FileLock(scene.desk.settings.home / "worker.lock"):
        started = time.perf_counter()
        with subprocess.Popen(line, stderr=subprocess.PIPE, **in_scene(scene)) as server:
            try:
                server.stderr.readline()  # it listens by the time that it says so
                requests.get(f"http://127.0.0.1:{port}/signin", timeout=60).raise_for_status()
                table.seconds["serve", "until it answers"][scene.size] = (
                    time.perf_counter() - started
                )
            finally:
                server.send_signal(signal.SIGTERM)


def time_commands(table, scene):
    """Return the commands that were left out."""
    time_serve(table, scene)
    run_commands(scene, partial(run, table, scene))
    timed = [f"{call} " for call, _ in table.seconds]
    return {
        name
        for name in command_names(claimdesk)
        if not any(f"{name} ".startswith(f"{other} ") for other in UNTIMED)
        and not any(call.startswith(f"{name} ") for call in timed)
    }


def command_names(group):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from (f"{name} {inner}" for inner in command_names(command))
        else:
            yield name


def time_requests(table, scene):
    """Return the routes that were left out."""
    app = create_app(scene.desk)
    app.config["WTF_CSRF_ENABLED"] = False
    admin = accounts.create(scene.desk, "ana", Role.ADMIN)
    bearer = {"Authorization": f"Bearer {tokens.create(scene.desk, admin, 'Timing')}"}
    client = app.test_client()

    def send(method, path, note="", **options):
        with app.test_request_context(path, method=method):
            route = f"{method} {request.url_rule}"
        headers = bearer if path.startswith("/api/") else None
        with table.timing(scene, route, note):
            reply = client.open(path, method=method, headers=headers, buffered=True, **options)
        if reply.status_code >= 400:
            sys.exit(f"{method} {path} answered {reply.status}: {reply.text[-1_500:]}")
        return reply

    send("GET", f"/signin/{signin.link_token(scene.desk, admin.key)}")
    send_requests(scene, send)
    routes = {
        f"{method} {rule}"
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    return routes - {call for call, _ in table.seconds}


def slow_starts(table):
    for (call, _), each in table.seconds.items():
        limit = SERVE_SECONDS if call == "serve" else START_SECONDS
        if "/" not in call and call not in WITH_MODELS and each[SMALL] > limit:
            yield f"`{call}` took {each[SMALL]:.2f} s on the small desk, over {limit} s."


@click.command()
@click.option("--only", type=click.Choice(["commands", "requests"]))
@click.option("--cpu", is_flag=True, help="Count CPU time, which a busy machine changes less.")
def main(only, cpu):
    table, left_out = Table(cpu_seconds if cpu else time.perf_counter), set()
    with tempfile.TemporaryDirectory() as folder, publisher() as site:
        for size in (SMALL, LARGE):
            click.echo(size, err=True)
            scene = set_scene(size, Path(folder, size.name), site)
            # Commands come first: a review page leaves an inquiry that would load a real model.
            if only != "requests":
                left_out |= time_commands(table, scene)
            if only != "commands":
                left_out |= time_requests(table, scene)
            scene.desk.database.engine.dispose()
    table.show()
    for command, reason in UNTIMED.items():
        print(f"Not timed: `{command}` {reason}.")
    faults = [*(f"Nothing times {name}." for name in sorted(left_out)), *slow_starts(table)]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
