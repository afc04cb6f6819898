"""`calibrant probe`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibrant.cli import deliver, options, run_options
from calibrant.errors import InputError

Files = Annotated[
    list[str] | None,
    Argument(metavar="FILE", help="Finished run folders, and tables of people's answers."),
]
Length = Annotated[int, Option(metavar="N", help="Ask N blocks of 144 items, up to 25.")]
Repeats = Annotated[int, Option(metavar="N", help="Ask each item N times, to measure reliability.")]
Temperature = Annotated[float | None, Option(metavar="T", help="0 by default; 1 with --repeats.")]
Ratings = Annotated[
    str | None, Option(metavar="FILE", help="Raters' ratings of items, to measure reliability.")
]
Level = Annotated[str, Option(metavar="KIND", help="The ratings: nominal, ordinal or interval.")]
Benchmark = Annotated[
    str | None, Option(metavar="FILE", help="The models' scores elsewhere, to correlate with.")
]
Covariate = Annotated[
    str | None, Option(metavar="COL", help="A column of the people's answers, to correlate with.")
]
WriteForm = Annotated[
    Path | None, Option(metavar="OUT.csv", help="Only write the items, for people to fill in.")
]


def probe(
    *,
    files: Files = None,
    model: run_options.Models = None,
    base_url: run_options.BaseUrl = None,
    output: run_options.FolderOrNone = None,
    length: Length = 1,
    repeats: Repeats = 1,
    temperature: Temperature = None,
    reply_tokens: run_options.ReplyTokens = None,
    constrain: run_options.Constrain = None,
    ratings: Ratings = None,
    level: Level = "nominal",
    benchmark: Benchmark = None,
    covariate: Covariate = None,
    write_form: WriteForm = None,
    pace: run_options.Pace,
    dry_run: run_options.DryRun = False,
    delivery: deliver.Everywhere,
    draws: options.Draws,
) -> None:
    """Test what a model knows of its knowledge, in five tasks.

    With --model and -o it makes the calls, and the same command resumes. Given finished run
    folders or people's answers, it scores them side by side with no call.
    """
    from calibrant.runs.probe.folder import OWN_FILES
    from calibrant.workflows import probe as workflow

    if write_form:
        if files or model or output or delivery.paths or delivery.json:
            raise InputError("--write-form takes only --length and --seed.")
        workflow.write_form(write_form, length=length, seed=draws["seed"])
        deliver.tell(f"Wrote {write_form}")
        return
    given = files or []
    delivery.prepare(
        *given, ratings, benchmark, runs=[output, *given], own_files=OWN_FILES, dry_run=dry_run
    )
    result = workflow.probe(
        files,
        dry_run=dry_run,
        model=model,
        output=output,
        base_url=base_url,
        length=length,
        repeats=repeats,
        temperature=temperature,
        reply_tokens=reply_tokens,
        constrain=constrain,
        ratings=ratings,
        level=level,
        benchmark=benchmark,
        covariate=covariate,
        **pace,
        **draws,
    )
    delivery.send(result)
