"""Asking a model worker for a run's Shapley values."""

from claimdesk.domain import InputError
from claimdesk.services.desk import Desk
from claimdesk.storage import inquiries, runs
from claimdesk.storage.jobs import Stage


def request_shapley_values(desk: Desk, run_key: int | None) -> None:
    """A run never changes, so stored values are not computed again."""
    with desk.database.write() as connection:
        if run_key is None or not runs.spans_of(connection, [run_key]):
            raise InputError("This claim has no evidence to weigh.")
        inquiry = inquiries.find(connection, inquiries.Kind.SHAPLEY, run_key)
        if inquiry is None or inquiry.error:
            inquiries.ask(connection, inquiries.Kind.SHAPLEY, run_key)
    desk.wake(Stage.MODELS)
