"""Periodic work. Each chore has a thread in the scheduler, or in the embedded worker."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from claimdesk.domain import Unavailable
from claimdesk.services.delivery import start_webhook_senders
from claimdesk.services.desk import Desk
from claimdesk.services.feeds import poll_due_feeds
from claimdesk.services.idempotency import forget_old_idempotency_keys
from claimdesk.services.indexing import index_pending_reports
from claimdesk.services.uploads import discard_old_uploads, read_uploads
from claimdesk.worker.presence import in_background

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Chore:
    # Must be safe to run twice at once, and cheap when nothing is due.
    run: Callable[[Desk], object]
    every_seconds: float


CHORES = [
    Chore(index_pending_reports, 30),
    Chore(read_uploads, 0.5),
    Chore(discard_old_uploads, 3_600),
    Chore(poll_due_feeds, 5),
    Chore(start_webhook_senders, 0.5),
    Chore(forget_old_idempotency_keys, 3_600),
]


def start_chores(desk: Desk) -> None:
    for chore in CHORES:
        in_background(_repeat, desk, chore)


def _repeat(desk: Desk, chore: Chore) -> None:
    while True:
        try:
            chore.run(desk)
        except Unavailable as error:
            log.warning(str(error))
        except Exception:
            log.exception("The chore %s failed", chore.run.__name__)
        time.sleep(chore.every_seconds)
