"""The commands read as one product."""

from inspect import signature

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import calibrant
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


@pytest.mark.parametrize("name", [name for name in COMMANDS if name in calibrant.__all__])
def test_a_default_is_the_same_in_the_python_twin(name):
    twin = signature(getattr(calibrant, name)).parameters
    for option in COMMANDS[name].params:
        if option.default is not None and option.name in twin and not option.required:
            assert twin[option.name].default == {"5%": 0.05}.get(option.default, option.default)


@pytest.mark.parametrize("name", ["ladder", "feedback"])
def test_a_second_model_is_not_dropped(run, name):
    done = run(name, "--model", "openai/a", "--model", "openai/b", "-o", "run")
    assert (done.returncode, "takes one --model" in done.stderr) == (2, True)
