"""Celery on Redis. A message only says "look at the queue": the jobs themselves are rows."""

import logging
import ssl
import time

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from claimdesk.domain import Unavailable
from claimdesk.settings import Settings
from claimdesk.storage.jobs import Stage

log = logging.getLogger(__name__)

WORK_TASK = "claimdesk.work"
TIMEOUT_SECONDS = 2
# After a failure, so that each request to the site does not wait out the timeout again.
QUIET_SECONDS = 2


def celery_app(settings: Settings) -> Celery:
    assert settings.broker_url
    url = settings.broker_url.get_secret_value()
    app = Celery("claimdesk", set_as_current=False, fixups=[])
    app.conf.update(
        # Unlike broker_url, these are not overridden by another program's CELERY_BROKER_URL.
        broker_read_url=url,
        broker_write_url=url,
        # Left alone, kombu would accept any certificate.
        broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        broker_transport_options={
            "socket_timeout": 5 * TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "socket_keepalive": True,
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_ignore_result=True,
        # With these two, a busy process holds back no message that an idle one could take.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_pool_start_method="fork",
    )
    return app


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._app = celery_app(settings)
        self._app.conf.broker_transport_options |= {
            "socket_timeout": TIMEOUT_SECONDS,
            "max_retries": 0,
        }
        self._quiet_until = 0.0

    def wake(self, stage: Stage) -> None:
        """Never raises: the jobs are committed, and the scheduler will call the workers again."""
        if time.monotonic() < self._quiet_until:
            return
        try:
            self.call(stage)
        except Unavailable as error:
            self._quiet_until = time.monotonic() + QUIET_SECONDS
            log.warning(str(error))

    def call(self, stage: Stage) -> None:
        """See that a message waits in the stage's queue. One is enough, so none pile up."""
        try:
            with self._app.producer_or_acquire() as producer:
                _, waiting, _ = producer.channel.queue_declare(stage.value)
                if not waiting:
                    self._app.send_task(
                        WORK_TASK, queue=stage.value, producer=producer, retry=False
                    )
        except (KombuError, RedisError, OSError) as error:
            raise Unavailable(
                f"Redis is not available: {str(error).rstrip('.')}. "
                "Start it, or correct CLAIMDESK_BROKER_URL."
            ) from error
