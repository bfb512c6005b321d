"""Fixtures that start real servers, each at most once in a test run."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from deploy.local.servers import MissingProgram, OpenSearch, Postgres, Redis


@contextmanager
def started(kind, **options):
    # Not under pytest's own folder, which a server that runs as another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="claimdesk-") as folder:
        try:
            server = kind(Path(folder), **options)
        except MissingProgram as missing:
            if os.environ.get("CI") == "true":
                pytest.fail(str(missing), pytrace=False)
            pytest.skip(str(missing))
        with server:
            yield server


@contextmanager
def all_started():
    with started(Postgres) as postgres, started(Redis) as redis, started(OpenSearch) as search:
        yield postgres, redis, search


@pytest.fixture(scope="session")
def postgres_server():
    with started(Postgres, fsync=False) as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with started(Redis) as server:
        yield server


@pytest.fixture(scope="session")
def search_server():
    # Java's optimising compiler costs more than it saves in a short run.
    with started(OpenSearch, java_options="-XX:TieredStopAtLevel=1") as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database."""
    url = postgres_server.new_database()
    yield url
    postgres_server.drop_database(url)  # quicker now than once its files have reached the disk
