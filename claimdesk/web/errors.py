"""Error pages."""

from flask import Flask, render_template
from flask.typing import ResponseReturnValue
from werkzeug import exceptions

from claimdesk.domain import ClaimdeskError, Conflict, NotFound, Unavailable
from claimdesk.web.api import errors as api_errors
from claimdesk.web.api.gate import is_api_request


def register(app: Flask) -> None:
    app.register_error_handler(ClaimdeskError, lambda error: _respond(_as_http(error)))
    app.register_error_handler(exceptions.HTTPException, _respond)


def _as_http(error: ClaimdeskError) -> exceptions.HTTPException:
    if isinstance(error, Unavailable):
        # The cause can name internal hosts, which is not for visitors.
        return exceptions.ServiceUnavailable("A server is out of reach. Try again shortly.")
    if isinstance(error, NotFound):
        return exceptions.NotFound(str(error))
    if isinstance(error, Conflict):
        return exceptions.Conflict(str(error))
    if is_api_request():
        return exceptions.UnprocessableEntity(str(error))
    return exceptions.BadRequest(str(error))


def _respond(error: exceptions.HTTPException) -> ResponseReturnValue:
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    body = (
        api_errors.respond(error)
        if is_api_request()
        else render_template("error.html", error=error)
    )
    return body, error.code or 500, headers
