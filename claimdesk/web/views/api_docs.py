"""The OpenAPI document, and a page made from it that needs no script."""

from typing import Any, cast

from apiflask import APIFlask
from flask import Blueprint, current_app, jsonify, render_template
from flask.typing import ResponseReturnValue

from claimdesk.domain import Role
from claimdesk.web.access import requires
from claimdesk.web.api.document import ERRORS
from claimdesk.web.api.gate import PREFIX
from claimdesk.web.context import site_url

blueprint = Blueprint("api_docs", __name__, url_prefix=PREFIX)


@blueprint.get("/openapi.json")
@requires(Role.SUBMITTER)
def document() -> ResponseReturnValue:
    return jsonify(_spec())


@blueprint.get("/docs")
@requires(Role.SUBMITTER)
def page() -> ResponseReturnValue:
    spec = _spec()
    operations = [
        operation | {"method": method.upper(), "path": path}
        for path, methods in sorted(
            spec["paths"].items(), key=lambda item: ("/bulk/" in item[0], item[0])
        )
        for method, operation in methods.items()
    ]
    return render_template(
        "integrations/api.html",
        spec=spec,
        operations=operations,
        errors=ERRORS,
        site=site_url(),
    )


def _spec() -> Any:
    # `spec` would build the document afresh on every request.
    return cast(APIFlask, current_app)._get_spec("json")
