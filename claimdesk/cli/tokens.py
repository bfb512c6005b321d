"""`claimdesk tokens`."""

import click

from claimdesk.cli.context import open_desk, tell
lazy from claimdesk.services import accounts
lazy from claimdesk.services import tokens as service


@click.group()
def tokens() -> None:
    """Make and revoke tokens for the API."""


@tokens.command()
@click.argument("user")
@click.option("--name", default="From the command line", help="What will use the token.")
def create(user: str, name: str) -> None:
    """Print a new token that acts as USER, an account from `claimdesk users list`."""
    desk = open_desk()
    owner = accounts.find(desk, user)
    click.echo(service.create(desk, owner, name))
    tell(f"This token has the role {owner.role}. It is not stored, so copy it now.")


@tokens.command("list")
def list_tokens() -> None:
    """Print each token's id, account, name and last use."""
    for token in service.listed(open_desk()):
        used = token.used_at.isoformat(timespec="seconds") if token.used_at else "never used"
        click.echo(f"{token.id}\t{token.user}\t{token.name}\t{used}")


@tokens.command()
@click.argument("token_id", metavar="ID")
def revoke(token_id: str) -> None:
    """End a token at once."""
    service.revoke(open_desk(), token_id)
    tell("Revoked.")
