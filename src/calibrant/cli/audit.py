"""`calibrant audit`."""

from typing import Annotated

from typer import Option

import calibrant
from calibrant.cli import options

Versus = Annotated[
    str | None,
    Option(metavar="NAME", help="The model, signal or COL=VALUE to compare the others with."),
]


def audit(
    files: options.Files,
    by: options.By = None,
    signal: options.Signals = None,
    roles: options.Map = None,
    scale: options.Scale = None,
    max_error: options.MaxError = "5%",
    require: options.Require = None,
    versus: Versus = None,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
) -> None:
    """Say whether confidence can be trusted, and where to gate.

    Each row is one answer, with its confidence and whether it was correct.
    --by, --signal, --map, --scale and --require repeat.
    """
    from calibrant.cli.deliver import Delivery

    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    delivery.prepare(files)
    result = calibrant.audit(
        files,
        by=by,
        signal=signal,
        map=options.assignments("--map", roles),
        scale=options.scales(scale),
        max_error=max_error,
        require=require,
        versus=versus,
        resamples=resamples,
        seed=seed,
    )
    delivery.send(result)
