"""`calibrant certify`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import calibrant
from calibrant.cli import options
from calibrant.errors import InputError
from calibrant.results.wording import printable

Signals = Annotated[
    list[str] | None,
    Option("--signal", metavar="COL", help="A column to choose among; its sign is found for it."),
]
Mates = Annotated[
    int, Option(metavar="N", help="Let each model ask up to N others, and count who agrees.")
]
Pooled = Annotated[bool, Option("--pooled", help="One rule for all rows, whatever their model.")]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME", help="Certify only this one; the rest can still be mates."),
]
Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="POLICY.json", help="Write the policy; exit 1 if none."),
]


def certify(
    files: options.Files,
    max_error: options.MaxError = "5%",
    signal: Signals = None,
    mates: Mates = 0,
    pooled: Pooled = False,
    model: Models = None,
    output: Output = None,
    roles: options.Map = None,
    scale: options.Scale = None,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
) -> None:
    """Certify a threshold for each model, and write a policy.

    The guarantee covers every choice: signals, signs, weights, mates and threshold.
    --signal, --model, --map and --scale repeat.
    """
    from calibrant.cli.deliver import Delivery
    from calibrant.store.files import check_output

    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    if output:
        check_output(output, map(Path, files))
        if output.resolve() in (path.resolve() for path in (report, csv) if path):
            raise InputError(f"Two outputs name {output}. Give each its own file.")
    delivery.prepare(files)
    result = calibrant.certify(
        files,
        max_error=max_error,
        signal=signal,
        mates=mates,
        pooled=pooled,
        model=model,
        map=options.assignments("--map", roles),
        scale=options.scales(scale),
        resamples=resamples,
        seed=seed,
    )
    if output and result.policy:
        result.save_policy(output)
    delivery.send(result)
    if output and result.policy:
        typer.echo(f"Wrote {printable(str(output))}", err=True)
    elif output:
        fate = "was left as it was" if output.exists() else "was not written"
        typer.echo(f"Nothing certifies, so {printable(str(output))} {fate}.", err=True)
        raise typer.Exit(1)
