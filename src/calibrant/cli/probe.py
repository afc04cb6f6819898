"""`calibrant probe`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from calibrant.cli import options, run_options
from calibrant.errors import InputError
from calibrant.results.wording import printable

Inputs = Annotated[
    list[str] | None,
    Argument(metavar="[INPUT]...", help="Finished run folders, and tables of people's answers."),
]
Folder = Annotated[
    Path | None,
    Option("-o", "--output", metavar="RUN_DIR", help="The run's folder. Use it again to resume."),
]
Length = Annotated[int, Option(metavar="N", help="Ask N blocks of 144 items, up to 25.")]
Repeats = Annotated[int, Option(metavar="N", help="Ask each item N times, to measure reliability.")]
Temperature = Annotated[float | None, Option(metavar="T", help="0 by default; 1 with --repeats.")]
ReplyTokens = Annotated[
    int | None, Option(metavar="N", help="The longest reply: 64 locally and 4096 hosted.")
]
Constrain = Annotated[bool, Option(help="Hold replies to the JSON format.")]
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
    inputs: Inputs = None,
    model: run_options.Models = None,
    base_url: run_options.BaseUrl = None,
    output: Folder = None,
    length: Length = 1,
    repeats: Repeats = 1,
    temperature: Temperature = None,
    reply_tokens: ReplyTokens = None,
    constrain: Constrain = True,
    ratings: Ratings = None,
    level: Level = "nominal",
    benchmark: Benchmark = None,
    covariate: Covariate = None,
    write_form: WriteForm = None,
    concurrency: run_options.Concurrency = 8,
    max_calls: run_options.MaxCalls = None,
    max_tokens: run_options.MaxTokens = None,
    dry_run: run_options.DryRun = False,
    quiet: run_options.Quiet = False,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    resamples: options.Resamples = 2000,
    seed: options.Seed = 0,
) -> None:
    """Test what a model knows of its knowledge, in five tasks.

    With --model and -o it makes the calls, and the same command resumes. Given finished run
    folders or people's answers, it scores them side by side with no call.
    """
    from calibrant.cli.deliver import Delivery
    from calibrant.runs.probe.folder import OWN_FILES
    from calibrant.store.files import make_room
    from calibrant.workflows import probe as workflow

    if write_form:
        if inputs or model or output or report or csv or figures or json:
            raise InputError("--write-form takes only --length and --seed.")
        workflow.write_form(write_form, length=length, seed=seed)
        echo(f"Wrote {printable(str(write_form))}", err=True)
        return
    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    if dry_run:
        from calibrant.workflows.forecast import forecast

        if not (model and output) or report or csv or figures:
            raise InputError("A dry run needs --model and -o, and writes no file.")
        plan = workflow.plan_of(
            model, base_url, length, repeats, temperature, reply_tokens, constrain, seed
        )
        delivery.send(forecast(plan, output, rows=len(plan)))
        return
    make_room([report, csv], [output, *(inputs or ())], OWN_FILES)
    delivery.prepare([*(inputs or []), *filter(None, (ratings, benchmark))])
    result = workflow.probe(
        inputs,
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
        concurrency=concurrency,
        max_calls=max_calls,
        max_tokens=max_tokens,
        quiet=quiet,
        resamples=resamples,
        seed=seed,
    )
    delivery.send(result)
