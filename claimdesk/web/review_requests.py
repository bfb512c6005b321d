"""What the queue and the review screen read from a request."""

from flask import request, url_for
from pydantic import ValidationError

from claimdesk.domain import InputError
from claimdesk.services.decisions import Seen
from claimdesk.storage.queue_filters import Filters
from claimdesk.web.views.claims import row_key


def current_filters() -> Filters:
    try:
        return Filters.model_validate(
            {name: value for name, value in request.args.items() if value}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"The filter {problem['loc'][0]!r} is not valid. {problem['msg']}."
        ) from None


def filtered_url(endpoint: str, **values: object) -> str:
    """A URL that carries the queue's filters along, so that "next" stays within them."""
    return url_for(endpoint, **{**current_filters().parameters(), **values})  # type: ignore[arg-type]


def version(claim_key: int, decision_key: int | None, run_key: int | None) -> str:
    return f"{claim_key}:{decision_key or 0}:{run_key or 0}"


def seen(text: str) -> Seen:
    """Read back a `version` that a form carried."""
    try:
        claim_key, decision_key, run_key = map(row_key, text.split(":"))
    except ValueError:
        raise InputError("The form is incomplete. Load the page again.") from None
    return Seen(claim_key, decision_key or None, run_key or None)
