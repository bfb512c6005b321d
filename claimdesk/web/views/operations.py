"""What operators and their tools look at: /healthz, /metrics and the status page."""

import hmac
from collections.abc import Iterator

import sqlalchemy as sa
from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from claimdesk.domain import ClaimdeskError, Role, Status, Unavailable
from claimdesk.migrations import require_current
from claimdesk.services import checkup, submission
from claimdesk.storage import claims, measures, workers
from claimdesk.storage.jobs import Stage
from claimdesk.storage.tables import core
from claimdesk.web.access import open_to_all, requires
from claimdesk.web.context import current_desk, has_role

blueprint = Blueprint("operations", __name__)

FAILURES_SHOWN = 20
STAGE_GAUGES = {
    "claims": ("queue_claims", "Claims waiting for a stage or in it."),
    "urgent": ("queue_urgent_claims", "Those of them that go ahead of bulk work."),
    "retrying": ("queue_retrying_claims", "Those of them on a second or later attempt."),
    "oldest_seconds": ("queue_oldest_seconds", "Time since the oldest of them was queued."),
    "median_seconds": ("stage_median_seconds", "Median time a claim over the recent runs."),
    "slow_seconds": ("stage_p95_seconds", "95th percentile of the same."),
}


@blueprint.get("/healthz")
@open_to_all
def health() -> ResponseReturnValue:
    """Whether this process can accept claims, which takes only the database."""
    try:
        require_current(current_desk().database)
    except Unavailable:
        return {"status": "database unavailable"}, 503
    except ClaimdeskError:
        return {"status": "wrong schema version"}, 503
    return {"status": "ok"}


@blueprint.get("/metrics")
@open_to_all
def metrics() -> ResponseReturnValue:
    if not (_has_metrics_token() or has_role(Role.ADMIN)):
        advice = "Send CLAIMDESK_METRICS_TOKEN as a bearer token.\n"
        return Response(advice, 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/plain")
    with current_desk().database.read() as connection:
        return Response(generate_latest(Figures(connection)), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@blueprint.get("/status")
@requires(Role.ADMIN)
def status() -> ResponseReturnValue:
    desk = current_desk()
    outcomes = list(checkup.check_servers(desk))
    with desk.database.read() as connection:
        failed = [core.claims.c.status == Status.FAILED]
        return render_template(
            "status.html",
            outcomes=outcomes,
            stages={stage: measures.of_stage(connection, stage) for stage in Stage},
            workers=workers.alive(connection),
            failed_count=measures.failed_claims(connection),
            failed=claims.page(
                connection, failed, after=None, limit=FAILURES_SHOWN, newest_first=True
            ),
        )


@blueprint.post("/status/retry")
@requires(Role.ADMIN)
def retry() -> ResponseReturnValue:
    desk = current_desk()
    with desk.database.read() as connection:
        claim = claims.find(connection, request.form["claim"])
    if claim.status == Status.FAILED:
        submission.run_again(desk, [claim.key])
        flash("The claim is queued again.", "success")
    return redirect(url_for("operations.status"), 303)


def _has_metrics_token() -> bool:
    token = current_desk().settings.metrics_token
    given = request.headers.get("Authorization", "").encode()
    return bool(token and hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode()))


class Figures:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def collect(self) -> Iterator[Metric]:
        connection = self._connection
        stages = {stage: measures.of_stage(connection, stage) for stage in Stage}
        for field, (name, meaning) in STAGE_GAUGES.items():
            gauge = GaugeMetricFamily(f"claimdesk_{name}", meaning, labels=["stage"])
            for stage, measured in stages.items():
                if (value := getattr(measured, field)) is not None:
                    gauge.add_metric([stage], value)
            yield gauge

        yield CounterMetricFamily(
            "claimdesk_runs", "Verdicts reached.", measures.runs_so_far(connection)
        )
        yield GaugeMetricFamily(
            "claimdesk_failed_claims", "Claims that are failed.", measures.failed_claims(connection)
        )

        gauge = GaugeMetricFamily("claimdesk_workers", "Processes alive.", labels=["kind", "state"])
        alive = [(w.stage, "held_up" if w.problem else "ready") for w in workers.alive(connection)]
        for kind in workers.KINDS:
            for state in ("ready", "held_up"):
                gauge.add_metric([kind, state], alive.count((kind, state)))
        yield gauge
