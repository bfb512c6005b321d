"""One file a resource. Each has a `blueprint`."""

from claimdesk.web.views import claims, signin

BLUEPRINTS = [
    claims.blueprint,
    signin.blueprint,
]
