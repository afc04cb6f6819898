"""`calibrant check`."""

from typing import Annotated

from typer import Argument, Option

import calibrant
from calibrant.cli import deliver, options
from calibrant.cli.progress import working

PolicyFile = Annotated[str, Argument(metavar="POLICY", help="Written by `calibrant certify -o`.")]
Require = Annotated[
    list[str] | None,
    Option(
        "--require",
        metavar="TEST",
        help='Exit 1 unless every model\'s whole interval meets it, as in "accepted_error<=5%".',
    ),
]


def check(
    *,
    policy: PolicyFile,
    files: options.Files,
    reading: options.Reading,
    require: Require = None,
    delivery: deliver.WithoutFigures,
    seed: options.Seed = 0,
) -> None:
    """Say whether a policy still holds on new answers.

    With labels it tests the guarantee. Without them it looks for a shift in the scores.
    """
    delivery.prepare(policy, *files)
    with working("Checking"):
        result = calibrant.check(policy, files, require=require, seed=seed, **reading)
    delivery.send(result)
