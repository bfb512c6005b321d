"""The rate limiter that the site and the API share."""

from flask import Flask
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address

from claimdesk.settings import Settings

limiter = Limiter(get_remote_address)


def register(app: Flask, settings: Settings) -> None:
    """Count in Redis where there is one, so that every web process sees the same counts."""
    broker = settings.broker_url.get_secret_value() if settings.broker_url else ""
    shared = broker.startswith(("redis://", "rediss://"))
    app.config.update(
        RATELIMIT_STORAGE_URI=broker if shared else "memory://",
        RATELIMIT_STORAGE_OPTIONS={"socket_timeout": 1, "socket_connect_timeout": 1},
        RATELIMIT_IN_MEMORY_FALLBACK_ENABLED=shared,
        RATELIMIT_KEY_PREFIX="claimdesk",
        RATELIMIT_HEADERS_ENABLED=True,
    )
    limiter.init_app(app)
