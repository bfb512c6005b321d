"""Live sources, blocked domains and the date limit."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from claimdesk.domain import InputError, Role
from claimdesk.services.sources import change_sources, sources_of
from claimdesk.web.access import requires
from claimdesk.web.context import current_desk

blueprint = Blueprint("sources", __name__, url_prefix="/sources")


@blueprint.get("")
@requires(Role.ADMIN)
def show() -> str:
    return render_template("sources.html", sources=sources_of(current_desk()))


@blueprint.post("")
@requires(Role.ADMIN)
def change() -> ResponseReturnValue:
    form = request.form
    typed: dict[str, Any] = {
        "blocked_domains": form.get("blocked_domains", "")
        .replace(",", " ")
        .replace(";", " ")
        .split(),
        "published_by_claim_date": "published_by_claim_date" in form,
        "wikipedia": "wikipedia" in form,
        "searxng_url": form.get("searxng_url", "").strip(),
    }
    try:
        change_sources(current_desk(), **typed)
    except InputError as error:
        return render_template("sources.html", sources=typed, error=str(error)), 400
    flash("Saved. It applies to claims checked from now on.", "success")
    return redirect(url_for("sources.show"), 303)
