"""`claimdesk users`."""

import sys

import click

from claimdesk.cli.context import DEFAULT_SITE, open_desk, tell
from claimdesk.domain import InputError, Role
lazy from claimdesk.services import accounts
lazy from claimdesk.services.accounts import User
lazy from claimdesk.services.desk import Desk
lazy from claimdesk.services.signin import invitation_token

ROLES = click.Choice([role.value for role in Role])


@click.group()
def users() -> None:
    """Make and manage accounts."""


@users.command()
@click.argument("name")
@click.option("--role", type=ROLES, default=Role.SUBMITTER.value, show_default=True)
@click.option("--password", "ask", is_flag=True, help="Ask for a password, and print no link.")
def add(name: str, role: str, ask: bool) -> None:
    """Make an account, and print the link with which its owner first signs in."""
    desk = open_desk()
    user = accounts.create(desk, name, Role(role), password=_read_password() if ask else None)
    tell(f"Made the {role} account {user.name!r}.")
    if not ask:
        _print_link(desk, user)


@users.command("list")
def list_users() -> None:
    """Print each account's name, role and state."""
    with open_desk().database.read() as connection:
        for user in accounts.everyone(connection):
            click.echo(f"{user.name}\t{user.role}\t{'active' if user.active else 'disabled'}")


@users.command()
@click.argument("name")
def link(name: str) -> None:
    """Print a one-time sign-in link, for someone who has lost their password."""
    desk = open_desk()
    user = accounts.find(desk, name)
    if not user.active:
        raise InputError(f"The account {user.name!r} is disabled.")
    _print_link(desk, user)


@users.command()
@click.argument("name")
def password(name: str) -> None:
    """Set a password, typed at a prompt or read from standard input."""
    desk = open_desk()
    accounts.set_password(desk, accounts.find(desk, name), _read_password())


@users.command()
@click.argument("name")
@click.argument("role", type=ROLES)
def role(name: str, role: str) -> None:
    """Change an account's role."""
    desk = open_desk()
    accounts.set_role(desk, accounts.find(desk, name), Role(role))


@users.command()
@click.argument("name")
def disable(name: str) -> None:
    """Shut an account out. Its history stays."""
    _set_active(name, active=False)


@users.command()
@click.argument("name")
def enable(name: str) -> None:
    """Let a disabled account in again."""
    _set_active(name, active=True)


def _set_active(name: str, *, active: bool) -> None:
    desk = open_desk()
    accounts.set_active(desk, accounts.find(desk, name), active)


def _read_password() -> str:
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


def _print_link(desk: Desk, user: User) -> None:
    site = (desk.settings.public_url or DEFAULT_SITE).rstrip("/")
    tell("This link signs them in, once, within 24 hours:")
    click.echo(f"{site}/welcome/{invitation_token(desk, user)}")
