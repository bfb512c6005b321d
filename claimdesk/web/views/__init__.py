"""One file a resource. Each has a `blueprint`."""

from claimdesk.web.views import claims, operations, signin

BLUEPRINTS = [
    claims.blueprint,
    operations.blueprint,
    signin.blueprint,
]
