"""`calibrant grade`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

import calibrant
from calibrant.cli import options, run_options
from calibrant.errors import InputError
from calibrant.results.wording import printable

Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="OUT.csv", help="Write the rows with their grades."),
]
Against = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Compare the grades with these labels, such as people's."),
]
JudgedBy = Annotated[
    list[str] | None,
    Option(metavar="COL=MODEL", help="Compare with a model's labels, and test its self-leniency."),
]
SpotCheck = Annotated[
    Path | None,
    Option(metavar="SHEET.csv", help="Write 100 random rows for a person to label."),
]


def grade(
    files: options.Files,
    output: Output = None,
    judge: run_options.Judge = None,
    base_url: run_options.BaseUrl = None,
    concurrency: run_options.Concurrency = 8,
    max_calls: run_options.MaxCalls = None,
    max_tokens: run_options.MaxTokens = None,
    quiet: run_options.Quiet = False,
    against: Against = None,
    judged_by: JudgedBy = None,
    spot_check: SpotCheck = None,
    roles: options.Map = None,
    scale: options.Scale = None,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
) -> None:
    """Mark each answer right or wrong, and check the marks.

    Each row has an answer or a reply, and a gold answer; " | " separates aliases.
    A judge's replies are kept in OUT.csv.judge, so that none is bought twice.
    --against, --judged-by and --map repeat.
    """
    from calibrant.cli.deliver import Delivery
    from calibrant.store.files import check_output
    from calibrant.tables.rows import check_suffix

    paths = [path.resolve() for path in (output, spot_check, report, csv) if path]
    if len(set(paths)) < len(paths):
        raise InputError("Two outputs have the same name. Give each its own file.")
    for path in filter(None, (output, spot_check)):
        check_output(path, map(Path, files))
    if output:
        check_suffix(output)
    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    delivery.prepare(files)
    result = calibrant.grade(
        files,
        judge=judge,
        base_url=base_url,
        judge_folder=output and output.with_name(f"{output.name}.judge"),
        concurrency=concurrency,
        max_calls=max_calls,
        max_tokens=max_tokens,
        quiet=quiet,
        against=against,
        judged_by=options.assignments("--judged-by", judged_by),
        map=options.assignments("--map", roles),
        scale=options.scales(scale),
        resamples=resamples,
        seed=seed,
    )
    if spot_check:
        result.save_spot_check(spot_check)
        echo(f"Wrote {printable(str(spot_check))}", err=True)
    if output:
        kept = " and ".join(result.save(output))
        note = kept and f"; what the grades replaced is kept as {kept}"
        echo(f"Wrote {printable(str(output))}{note}", err=True)
    delivery.send(result)
    if not output:
        echo("Add -o OUT.csv to keep the grades.", err=True)
