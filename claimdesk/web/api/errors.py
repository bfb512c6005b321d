"""The one form that every error of the API has."""

from apiflask import HTTPError
from flask import Response, jsonify
from pydantic import BaseModel, Field
from werkzeug.exceptions import BadRequest, HTTPException

PROBLEMS_LISTED = 20
# Fixed here because Python's names for some statuses differ between versions.
CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    429: "too_many_requests",
    503: "unavailable",
}


class Problem(BaseModel):
    code: str = Field(description="Fixed for each status, such as `not_found`.")
    message: str = Field(description="A sentence that names the cause.")
    fields: dict[str, str] = Field(description="What is wrong with each field, by its path.")


class Error(BaseModel):
    error: Problem


def respond(error: HTTPException) -> Response:
    message = error.description or error.name
    if message == BadRequest.description:
        message = "The body could not be read. It must be valid JSON, in UTF-8."
    return _reply(error.code or 500, message, {})


def respond_to_invalid_fields(error: HTTPError) -> Response:
    problems = [
        ("body" if name == "_schema" else name, " ".join(messages).removeprefix("Value error, "))
        for by_name in dict(error.detail).values()
        for name, messages in by_name.items()
    ]
    fields = dict(problems[:PROBLEMS_LISTED])
    message = " ".join(f"{name}: {text.rstrip('.')}." for name, text in fields.items())
    return _reply(error.status_code, message or str(error.message), fields)


def _reply(status: int, message: str, fields: dict[str, str]) -> Response:
    code = CODES.get(status, "error")
    response = jsonify(error={"code": code, "message": message, "fields": fields})
    response.status_code = status
    return response
