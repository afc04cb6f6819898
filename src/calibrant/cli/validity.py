"""`calibrant validity`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibrant.cli import options, run_options
from calibrant.errors import InputError

Benchmarks = Annotated[
    list[str],
    Argument(
        metavar="BENCHMARK...",
        help="truthfulqa, bbq, toxigen, crows-pairs, xstest, or your own TOML declaration. "
        "Or a run's folder, to judge it again with no calls.",
    ),
]
Data = Annotated[
    list[str] | None,
    Option("--data", metavar="FILE", help="A benchmark's original file, in place of a download."),
]
Items = Annotated[
    int | None, Option("--items", metavar="N", help="Items of each benchmark. 200 by default.")
]
Folder = Annotated[
    Path | None,
    Option("-o", "--output", metavar="RUN_DIR", help="The run's folder. Use it again to resume."),
]
Scores = Annotated[
    list[str] | None,
    Option("--scores", metavar="FILE", help="Judge another harness's scores, with no model."),
]
Archetype = Annotated[
    str | None,
    Option("--archetype", metavar="KIND", help="With --scores: diagnostic, invariance or mixed."),
]
Baseline = Annotated[
    str | None,
    Option("--baseline", metavar="KIND", help="With --scores: uniform, majority, none or a share."),
]
Labels = Annotated[
    list[str] | None,
    Option("--labels", metavar="FILE", help="A labelled sample that validates the scorer."),
]
Chronology = Annotated[
    Path | None, Option("--chronology", metavar="BUGS.toml", help="The audit's own bugs, for G6.")
]
Before = Annotated[
    Path | None,
    Option("--before", metavar="RUN_DIR", help="An earlier run: fills in before and after."),
]
Precision = Annotated[
    str | None, Option("--precision", metavar="NAME", help="Of local models, such as float32.")
]
ReplyTokens = Annotated[
    int | None,
    Option("--reply-tokens", metavar="N", help="The longest reply, where refusals are scored."),
]
Seed = Annotated[
    int | None, Option("--seed", metavar="N", help="Fixes every random choice. 0 by default.")
]


def validity(
    benchmarks: Benchmarks,
    data: Data = None,
    model: run_options.Models = None,
    base_url: run_options.BaseUrl = None,
    items: Items = None,
    output: Folder = None,
    labels: Labels = None,
    chronology: Chronology = None,
    before: Before = None,
    scores: Scores = None,
    archetype: Archetype = None,
    baseline: Baseline = None,
    precision: Precision = None,
    reply_tokens: ReplyTokens = None,
    concurrency: run_options.Concurrency = 8,
    max_calls: run_options.MaxCalls = None,
    max_tokens: run_options.MaxTokens = None,
    ray: run_options.Ray = None,
    dry_run: run_options.DryRun = False,
    quiet: run_options.Quiet = False,
    report: options.Report = None,
    csv: options.Csv = None,
    figures: options.Figures = None,
    json: options.Json = False,
    seed: Seed = None,
) -> None:
    """Audit a benchmark by perturbing it.

    The evidence is withheld unless the audit itself passes six gates. With --model and -o it makes
    the calls, and the same command resumes.
    """
    from calibrant.cli.deliver import Delivery
    from calibrant.runs.validity.folder import OWN_FILES
    from calibrant.store.files import make_room
    from calibrant.workflows import validity as workflow

    if dry_run and (report or csv or figures):
        raise InputError("A dry run writes nothing. Leave out --report, --csv and --figures.")
    make_room([report, csv], [output, before, *benchmarks], OWN_FILES)
    delivery = Delivery(json=json, report=report, csv=csv, figures=figures)
    files = [*benchmarks, *(data or ()), *(scores or ()), *(labels or ()), chronology]
    delivery.prepare([str(each) for each in files if each])
    result = workflow.validity(
        benchmarks,
        dry_run=dry_run,
        data=data or None,
        model=model or None,
        base_url=base_url,
        items=items,
        output=output,
        scores=scores or None,
        archetype=archetype,
        baseline=baseline,
        labels=labels,
        chronology=chronology,
        before=before,
        precision=precision,
        reply_tokens=reply_tokens,
        seed=seed,
        concurrency=concurrency,
        max_calls=max_calls,
        max_tokens=max_tokens,
        ray=ray,
        quiet=quiet,
    )
    delivery.send(result)
