"""The `claimdesk` command."""

import importlib
import io
import sys
from typing import Any

import click

from claimdesk.domain import ClaimdeskError

# Each is the click command of the same name in the module of the same name.
COMMANDS = [
    "serve",
    "check",
    "users",
    "claims",
    "batches",
    "reports",
    "feeds",
    "sources",
    "tokens",
    "webhooks",
    "worker",
    "migrate",
    "reindex",
    "backup",
    "restore",
    "train",
    "evaluate",
    "bench",
    "doctor",
]


class Claimdesk(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"claimdesk.cli.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ClaimdeskError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Claimdesk)
@click.version_option(package_name="claimdesk")
def main() -> None:
    """Verify claims against your own reports, with exact evidence."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
