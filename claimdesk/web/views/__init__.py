"""One file a resource. Each has a `blueprint`."""

from claimdesk.web.views import (
    api_docs,
    batches,
    claims,
    export,
    feeds,
    influence,
    operations,
    reports,
    signin,
    sources,
    tokens,
    webhooks,
)

BLUEPRINTS = [
    batches.blueprint,
    claims.blueprint,
    influence.blueprint,
    feeds.blueprint,
    reports.blueprint,
    sources.blueprint,
    operations.blueprint,
    signin.blueprint,
    export.blueprint,
    tokens.blueprint,
    webhooks.blueprint,
    api_docs.blueprint,
]
