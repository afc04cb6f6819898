"""`calibrant audit`."""

from typing import Annotated

from typer import Option

import calibrant
from calibrant.cli import deliver, options
from calibrant.cli.progress import working

Versus = Annotated[
    str | None,
    Option(metavar="NAME", help="The model, signal or COL=VALUE to compare the others with."),
]


def audit(
    *,
    files: options.Files,
    by: options.By = None,
    signal: options.Signals = None,
    reading: options.Reading,
    max_error: options.MaxError = "5%",
    require: options.Require = None,
    versus: Versus = None,
    delivery: deliver.Everywhere,
    draws: options.Draws,
) -> None:
    """Say whether confidence can be trusted, and where to gate.

    Each row is one answer, with its confidence and whether it was correct.
    --by, --signal, --map, --scale and --require repeat.
    """
    delivery.prepare(*files)
    with working("Auditing"):
        result = calibrant.audit(
            files,
            by=by,
            signal=signal,
            **reading,
            max_error=max_error,
            require=require,
            versus=versus,
            **draws,
        )
    delivery.send(result)
