"""`calibrant reviews`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from calibrant.cli.deliver import tell
from calibrant.cli.serve import Reviews
from calibrant.gate import defaults
from calibrant.results.wording import counted

app = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Turn the gate's reviews into labels for certify.",
)
Output = Annotated[
    Path, Option("-o", "--output", metavar="LABELS.jsonl", help="Write the labelled calls.")
]


@app.command(no_args_is_help=True)
def export(output: Output, reviews: Reviews = Path(defaults.REVIEWS)) -> None:
    """Write the reviewed calls of the uniform sample, with their scores.

    Calls that were reviewed only because they were held are left out: they would bias a
    certificate. So is everything drawn after a sampled call that has no review yet.
    """
    from calibrant.gate.labels import export_file

    done = export_file(reviews, output)
    tell(f"Wrote {counted(done.written, 'label')} to {output}")
    if done.advice:
        tell(done.advice)
