"""`make cluster`: the distributed platform on loopback, from installed programs."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import Popen, run

import click
from filelock import FileLock, Timeout
from platformdirs import site_data_path, user_data_path

from deploy.local.servers import MissingProgram, OpenSearch, Postgres, Process, Redis

CLAIMDESK = (sys.executable, "-m", "claimdesk")
KINDS = ("retrieval", "models", "scheduler")


def variables(home: Path, database_url: str, broker_url: str, search_url: str) -> dict[str, str]:
    return {
        "CLAIMDESK_HOME": str(home),
        "CLAIMDESK_DATABASE_URL": database_url,
        "CLAIMDESK_BROKER_URL": broker_url,
        "CLAIMDESK_SEARCH_URL": search_url,
    }


def claimdesk_process(
    arguments: Sequence[object],
    log: Path,
    settings: Mapping[str, str],
    program: Sequence[str] = CLAIMDESK,
) -> Process:
    return Process([*program, *arguments], log, env={**os.environ, **settings})


def default_folder() -> Path:
    # Root's servers run as nobody, who cannot enter root's home.
    return (site_data_path if os.geteuid() == 0 else user_data_path)("claimdesk-cluster")


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--folder", type=click.Path(path_type=Path, resolve_path=True), default=default_folder
)
@click.argument("serve_options", nargs=-1)
def main(folder: Path, serve_options: tuple[str, ...]) -> None:
    """Run Postgres, Redis, OpenSearch, each kind of worker and the site, until Ctrl-C."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as running, suppress(KeyboardInterrupt):
        try:
            running.enter_context(FileLock(folder / "lock", blocking=False))
            servers = [
                kind(folder / kind.__name__.lower()) for kind in (Postgres, Redis, OpenSearch)
            ]
        except Timeout:
            raise click.ClickException(f"A cluster is already running in {folder}.") from None
        except MissingProgram as missing:
            raise click.ClickException(str(missing)) from None
        for server in servers:
            click.echo(f"Starting {type(server).__name__}...", err=True)
            running.enter_context(server)

        settings = variables(folder / "home", *(server.url for server in servers))
        environment = {**os.environ, **settings}
        exports = folder / "env"
        exports.touch(mode=0o600)
        exports.write_text("".join(f"export {k}={shlex.quote(v)}\n" for k, v in settings.items()))
        if run([*CLAIMDESK, "migrate"], env=environment).returncode:
            sys.exit(1)

        workers = [claimdesk_process(["worker", k], folder / f"{k}.log", settings) for k in KINDS]
        for worker in workers:
            running.enter_context(worker)
        click.echo(f"Logs are in {folder}. To run commands here: . {exports}", err=True)
        site = running.enter_context(Popen([*CLAIMDESK, "serve", *serve_options], env=environment))
        running.callback(site.terminate)
        while site.poll() is None:
            if stopped := [process for process in (*servers, *workers) if not process.running]:
                raise click.ClickException(f"A process has stopped. See {stopped[0].log}.")
            time.sleep(1)
        sys.exit(site.returncode)


if __name__ == "__main__":
    main()
