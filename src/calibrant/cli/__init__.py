"""The command line: one thin module per command, each importing its work only when run."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from calibrant.cli import (
    ask,
    audit,
    certify,
    check,
    feedback,
    grade,
    ladder,
    metacognition,
    panel,
    probe,
    profile,
    reviews,
    score,
    serve,
    study,
    validity,
)
from calibrant.cli.deliver import tell
from calibrant.cli.groups import with_groups
from calibrant.errors import InputError
from calibrant.runs.incomplete import Incomplete
from calibrant.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    audit.audit,
    grade.grade,
    panel.panel,
    certify.certify,
    check.check,
    metacognition.metacognition,
    ask.ask,
    score.score,
    serve.serve,
    feedback.feedback,
    probe.probe,
    ladder.ladder,
    validity.validity,
):
    app.command(no_args_is_help=command is not serve.serve)(with_groups(command))
app.add_typer(study.app, name="study")
app.add_typer(reviews.app, name="reviews")
app.add_typer(profile.app, name="profile")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"calibrant {__version__}")
        raise typer.Exit


@app.callback()
def _calibrant(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find out whether a language model's confidence can be trusted, and gate on it."""


def main() -> None:
    # Imports make a great many objects and no garbage, and an ending process need not tidy up.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="calibrant")
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except Incomplete as stop:
        tell(f"Incomplete: {stop}")
        sys.exit(3)
