"""Real Postgres, Redis and OpenSearch on free loopback ports, for `make cluster` and the tests."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self

import psycopg2
import redis

START_SECONDS = 240


class MissingProgram(Exception):
    """A server is not installed. The message says how to get it."""


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def find_program(name: str, folders: Sequence[Path], cure: str) -> Path:
    """Look in the folders and then on PATH."""
    found = shutil.which(name, path=os.pathsep.join(map(str, [*folders, *os.get_exec_path()])))
    if not found:
        raise MissingProgram(f"{name} is not installed. {cure}")
    return Path(found).resolve()


class Process:
    """A program in its own process group, so that a signal reaches its children too."""

    stop_signal = signal.SIGTERM

    def __init__(self, command: Sequence[object], log: Path, **options: Any) -> None:
        self.command = [str(part) for part in command]
        self.log = log
        self._options = options
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def answers(self) -> bool:
        return True

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            if not self.running or time.monotonic() > deadline:
                output = self.log.read_text(errors="replace")[-2000:]
                raise RuntimeError(f"{self.command[0]} did not start:\n{output}")
            time.sleep(0.1)

    def signal_all(self, number: int) -> None:
        if self._child:
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, number)

    def kill(self) -> None:
        self.signal_all(signal.SIGKILL)
        if self._child:
            self._child.wait()
            self._child = None

    def stop(self) -> None:
        if self._child:
            self._child.send_signal(self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(20)
        self.kill()


class Server(Process):
    """Keeps its files in a folder. Postgres and OpenSearch refuse root, so root runs as nobody."""

    url: str

    def __init__(
        self, command: Sequence[object], folder: Path, environment: Mapping[str, str] = {}
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        options: dict[str, Any] = {"cwd": folder, "env": {**os.environ, **environment}}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, *folder.rglob("*")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        super().__init__(command, folder / "server.log", **options)


def _password_file(folder: Path) -> Path:
    """Other users of this machine can reach loopback, so each server gets a random password."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    path = folder / "password"
    if not path.exists():
        path.write_text(secrets.token_hex(16))
    return path


class Postgres(Server):
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    def __init__(self, folder: Path, *, fsync: bool = True) -> None:
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        program = find_program("postgres", debian, "On Debian: apt install postgresql")
        port, data, password = free_port(), folder / "data", _password_file(folder)
        self._address = f"postgresql://claimdesk:{password.read_text()}@127.0.0.1:{port}"
        self.url = f"{self._address}/postgres"
        command = [program, "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__(command if fsync else [*command, "-F"], folder)
        if not data.exists():
            initdb = [
                str(program.with_name("initdb")),
                "-D",
                str(data),
                "-U",
                "claimdesk",
                "--no-sync",
            ]
            choices = ["-E", "UTF8", "--locale=C", "-A", "scram-sha-256", f"--pwfile={password}"]
            subprocess.run([*initdb, *choices], check=True, capture_output=True, **self._options)

    def answers(self) -> bool:
        try:
            psycopg2.connect(self.url).close()
        except psycopg2.OperationalError:
            return False
        return True

    def new_database(self) -> str:
        name = f"claimdesk_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name}")
        return f"{self._address}/{name}"

    def drop_database(self, url: str) -> None:
        with suppress(psycopg2.OperationalError):  # a test may have left the server down
            self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement: str) -> None:
        with closing(psycopg2.connect(self.url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)

    def kill(self) -> None:
        """Stop at once, as in a crash. SIGKILL would orphan the children, which leave its group."""
        if self._child:
            self._child.send_signal(signal.SIGQUIT)
            self._child.wait()
        super().kill()


class Redis(Server):
    def __init__(self, folder: Path) -> None:
        program = find_program("redis-server", [], "On Debian: apt install redis-server")
        port, password = free_port(), _password_file(folder).read_text()
        self.url = f"redis://:{password}@127.0.0.1:{port}/0"
        config = folder / "redis.conf"
        config.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')
        # Debian's redis-server is a link to a program that acts by the name it is called by.
        super().__init__([program.with_name("redis-server"), config], folder)

    def answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url) as client:
                return bool(client.ping())
        except redis.ConnectionError:
            return False


class OpenSearch(Server):
    stop_signal = signal.SIGKILL  # it has logged every write, and its own shutdown is slow

    def __init__(self, folder: Path, *, java_options: str = "") -> None:
        given = [Path(home, "bin")] if (home := os.environ.get("OPENSEARCH_HOME")) else []
        cure = "Install conda-forge's opensearch and put it on PATH, or set OPENSEARCH_HOME."
        program = find_program("opensearch", given, cure)
        installed, port = program.parent.parent, free_port()
        self.url = f"http://127.0.0.1:{port}"

        # A home of its own, which it may write to, with only the modules that we use.
        own = folder / "home"
        shutil.rmtree(own, ignore_errors=True)
        for name in ("plugins", "logs", "tmp"):
            (own / name).mkdir(parents=True)
        modules = ("analysis-common", "lang-painless", "transport-netty4")
        for name in ("agent", "bin", "config", "lib", *(f"modules/{name}" for name in modules)):
            shutil.copytree(installed / name, own / name)
        (own / "config/opensearch.yml").write_text(
            f"path.data: {folder / 'data'}\n"
            "network.host: 127.0.0.1\n"
            f"http.port: {port}\n"
            f"transport.port: {free_port()}\n"
            "discovery.type: single-node\n"
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )
        environment = {
            "OPENSEARCH_HOME": str(own),
            "OPENSEARCH_PATH_CONF": str(own / "config"),
            "OPENSEARCH_TMPDIR": str(own / "tmp"),
            "OPENSEARCH_JAVA_OPTS": f"-Xms512m -Xmx512m {java_options}",
        }
        # conda-forge's layout, and then that of OpenSearch's own archive.
        for java in (installed.parent.parent / "lib/jvm", installed / "jdk"):
            if (java / "bin/java").exists():
                environment["OPENSEARCH_JAVA_HOME"] = str(java)
        super().__init__([own / "bin/opensearch"], folder, environment)

    def answers(self) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            direct.open(f"{self.url}/_cluster/health?wait_for_status=yellow", timeout=5).close()
        except OSError:
            return False
        return True
