"""The commands read as one product."""

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from calibrant.cli import app

COMMANDS = get_command(app).commands
GROUPS = [[], *([name] for name, command in COMMANDS.items() if hasattr(command, "commands"))]
FLAGS = {
    name: {flag for parameter in command.params for flag in parameter.opts}
    for name, command in COMMANDS.items()
}


@pytest.mark.parametrize("group", GROUPS, ids=str)
def test_no_summary_is_cut_short_in_80_columns(group):
    shown = CliRunner().invoke(app, [*group, "--help"], env={"COLUMNS": "80"}).output
    assert "..." not in shown.split("Commands:")[1]


@pytest.mark.parametrize(
    ("flag", "companion"),
    [
        ("--concurrency", "--quiet"),
        ("--concurrency", "--base-url"),
        ("--surrogate", "--surrogate-url"),
        ("--csv", "--json"),
        ("--csv", "--report"),
    ],
)
def test_flags_that_go_together_do_so_in_every_command(flag, companion):
    having = [name for name, flags in FLAGS.items() if flag in flags]
    assert having
    assert [name for name in having if companion not in FLAGS[name]] == []
