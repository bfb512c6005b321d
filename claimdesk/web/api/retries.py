"""The Idempotency-Key header."""

import hashlib
import re
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Response, after_this_request, g, request

from claimdesk.domain import InputError
from claimdesk.services import idempotency
from claimdesk.web.context import current_desk

KEY_PATTERN = "^[!-~]{1,255}$"


def idempotent(view: Callable[..., Any]) -> Callable[..., Any]:
    """Replay the view's reply to a retry. `g.seed` is random, and the same for each retry."""

    @wraps(view)
    def once(**arguments: Any) -> Any:
        def work(seed: str) -> Any:
            g.seed = seed
            return view(**arguments)

        key = request.headers.get("Idempotency-Key")
        if key is None:
            return work(secrets.token_hex(16))
        if not re.fullmatch(KEY_PATTERN, key):
            raise InputError("An Idempotency-Key has 1 to 255 ASCII characters, and no spaces.")
        reply, replayed = idempotency.once(current_desk(), g.user.key, key, _digest(), work)
        if replayed:
            after_this_request(_mark_as_replay)
        return reply

    once.__dict__["idempotent"] = True
    return once


def _digest() -> str:
    """An upload counts by its parts, because clients choose a new boundary for each retry."""
    parts: list[object] = [request.full_path, hashlib.sha256(request.get_data()).digest()]
    parts += sorted(request.form.items())
    for file in request.files.values():
        parts += [file.filename, hashlib.file_digest(file.stream, "sha256").digest()]  # type: ignore[call-overload]
        file.seek(0)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _mark_as_replay(response: Response) -> Response:
    response.headers["Idempotent-Replayed"] = "true"
    return response
