"""A throwaway embedded desk, so that measuring never touches stored work."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from more_itertools import chunked

from claimdesk import migrations
from claimdesk.domain import Claim
from claimdesk.services import submission
from claimdesk.services.desk import Desk
from claimdesk.settings import Settings


@contextmanager
def scratch_desk(settings: Settings) -> Iterator[Desk]:
    with tempfile.TemporaryDirectory(prefix="claimdesk-") as home:
        servers = dict.fromkeys(["database_url", "broker_url", "search_url"])
        desk = Desk(settings.model_copy(update={"home": Path(home), **servers}))
        try:
            migrations.upgrade(desk.database)
            yield desk
        finally:
            desk.database.engine.dispose()


def queue_claims(desk: Desk, claims: Iterable[Claim]) -> None:
    for some in chunked(claims, submission.CLAIMS_PER_TRANSACTION):
        with desk.database.write() as connection:
            submission.accept(connection, some, urgent=False)
