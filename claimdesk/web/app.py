"""The Flask application."""

import datetime as dt
from urllib.parse import quote

from apiflask import APIFlask
from flask import Response, request
from flask_wtf import CSRFProtect
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import BaseConverter

from claimdesk.services.desk import Desk
from claimdesk.services.signin import signing_key
from claimdesk.web import access, errors, formatting, limits
from claimdesk.web.api import gate, mount
from claimdesk.web.context import current_policy, current_user, has_role
from claimdesk.web.views import BLUEPRINTS

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# A view that takes files raises request.max_content_length for itself.
MAX_FORM_BYTES = 2 * 2**20


class IdConverter(BaseConverter):
    """A user's id as the last part of a path. It may hold slashes: some ids are URLs."""

    regex = r"[^\x00]+"
    part_isolating = False
    weight = 200

    def to_url(self, value: str) -> str:
        # Clients resolve these as folders, even percent-encoded. No stored id ends with a space.
        return quote(f"{value} " if value in (".", "..") else value, safe="")

    def to_python(self, value: str) -> str:
        return value.rstrip(" ")


def create_app(desk: Desk) -> APIFlask:
    settings = desk.settings
    # APIFlask's own pages would load scripts from other hosts; views/api_docs.py has ours.
    app = APIFlask("claimdesk.web", "claimdesk", "1", enable_openapi=False, json_errors=False)
    app.extensions["claimdesk"] = desk
    app.config.update(
        SECRET_KEY=signing_key(desk),
        SESSION_COOKIE_NAME="claimdesk",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(settings.public_url or "").startswith("https:"),
        PERMANENT_SESSION_LIFETIME=dt.timedelta(days=14),
        # Otherwise a slow poll could put back the cookie that signing out has just cleared.
        SESSION_REFRESH_EACH_REQUEST=False,
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
        WTF_CSRF_TIME_LIMIT=None,
    )
    if proxies := settings.trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=proxies)  # type: ignore[method-assign]
    app.url_map.converters["id"] = IdConverter
    app.url_map.merge_slashes = False
    app.jinja_env.filters.update(formatting.FILTERS)
    app.jinja_env.globals.update(
        current_user=current_user, has_role=has_role, policy=current_policy
    )
    app.before_request(gate.authenticate)
    app.before_request(access.enforce)
    CSRFProtect(app)
    limits.register(app, settings)
    app.after_request(_add_headers)
    errors.register(app)
    mount.register(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    return app


def _add_headers(response: Response) -> Response:
    for name, value in SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    if request.endpoint != "static":
        response.headers.setdefault("Cache-Control", "no-store")
    return response
