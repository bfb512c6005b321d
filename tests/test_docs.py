import re
from pathlib import Path

import click
import pytest

from claimdesk.cli.main import main
from claimdesk.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def command_paths(command, path="claimdesk"):
    if not isinstance(command, click.Group):
        yield path
        return
    context = click.Context(command)
    for name in command.list_commands(context):
        yield from command_paths(command.get_command(context, name), f"{path} {name}")


def test_every_setting_is_documented():
    names = [f"CLAIMDESK_{name.upper()}" for name in Settings.model_fields]
    assert [name for name in names if name not in TEXT] == []


def test_every_command_is_documented():
    assert [path for path in command_paths(main) if path not in TEXT] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
