"""`claimdesk tokens`."""

import click

from claimdesk.cli.context import open_desk, tell


@click.group()
def tokens() -> None:
    """Make and revoke tokens for the API."""


@tokens.command()
@click.argument("user")
@click.option("--name", default="From the command line", help="What will use the token.")
def create(user: str, name: str) -> None:
    """Print a new token that acts as USER, an account from `claimdesk users list`."""
    from claimdesk.services import accounts, tokens

    desk = open_desk()
    owner = accounts.find(desk, user)
    click.echo(tokens.create(desk, owner, name))
    tell(f"This token has the role {owner.role}. It is not stored, so copy it now.")


@tokens.command("list")
def list_tokens() -> None:
    """Print each token's id, account, name and last use."""
    from claimdesk.services import tokens

    for token in tokens.listed(open_desk()):
        used = token.used_at.isoformat(timespec="seconds") if token.used_at else "never used"
        click.echo(f"{token.id}\t{token.user}\t{token.name}\t{used}")


@tokens.command()
@click.argument("token_id", metavar="ID")
def revoke(token_id: str) -> None:
    """End a token at once."""
    from claimdesk.services import tokens

    tokens.revoke(open_desk(), token_id)
    tell("Revoked.")
