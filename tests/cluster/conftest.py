from contextlib import ExitStack

import pytest

from tests.cluster.rig import Rig


@pytest.fixture
def make_rig(tmp_path, postgres_server, redis_server, search_server):
    servers = (postgres_server, redis_server, search_server)
    with ExitStack() as rigs:

        def make(**settings):
            rig = rigs.enter_context(Rig(tmp_path, *servers, **settings))
            rigs.callback(lambda: print(rig.logs()[-20_000:]))  # shown if the test fails
            return rig

        yield make
    # A fault that failed half way must not take the other tests with it.
    for server in servers:
        if not server.running:
            server.start()
