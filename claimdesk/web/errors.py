"""Error pages."""

from flask import Flask, render_template
from flask.typing import ResponseReturnValue
from werkzeug import exceptions

from claimdesk.domain import ClaimdeskError, NotFound, Unavailable


def register(app: Flask) -> None:
    app.register_error_handler(ClaimdeskError, lambda error: _respond(_as_http(error)))
    app.register_error_handler(exceptions.HTTPException, _respond)


def _as_http(error: ClaimdeskError) -> exceptions.HTTPException:
    if isinstance(error, Unavailable):
        # The cause can name internal hosts, which is not for visitors.
        return exceptions.ServiceUnavailable("A server is out of reach. Try again shortly.")
    if isinstance(error, NotFound):
        return exceptions.NotFound(str(error))
    return exceptions.BadRequest(str(error))


def _respond(error: exceptions.HTTPException) -> ResponseReturnValue:
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    return render_template("error.html", error=error), error.code or 500, headers
