"""Logs of the long-running commands: one JSON object a line, or plain sentences."""

import datetime as dt
import json
import logging

from claimdesk.settings import Settings

# Fields that a call can add with `extra`.
FIELDS = ("stage", "claim_ids", "seconds")
# At INFO these write a line for every message, request or tick.
CHATTY = ("celery", "kombu", "elastic_transport", "urllib3", "httpx", "alembic")


class Formatter(logging.Formatter):
    def __init__(self, settings: Settings, *, as_json: bool) -> None:
        super().__init__()
        self._settings = settings
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = self._settings.redact(super().format(record))
        fields = {name: getattr(record, name) for name in FIELDS if hasattr(record, name)}
        if not self._as_json:
            ids = fields.get("claim_ids")
            return f"{message} (claims {json.dumps(ids)})" if ids else message
        time = dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")
        origin = {"level": record.levelname.lower(), "logger": record.name, "pid": record.process}
        return json.dumps({"time": time, **origin, "message": message, **fields})


def configure_logging(settings: Settings) -> None:
    """By default a terminal gets warnings as sentences, and a cluster gets all as JSON."""
    log_format = settings.log_format or ("text" if settings.embedded else "json")
    level = settings.log_level or ("warning" if settings.embedded else "info")
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(settings, as_json=log_format == "json"))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    if level == "info":
        for name in CHATTY:
            logging.getLogger(name).setLevel(logging.WARNING)
