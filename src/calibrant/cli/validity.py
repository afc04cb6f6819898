"""`calibrant validity`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from calibrant.cli import deliver, options, run_options

Benchmarks = Annotated[
    list[str],
    Argument(
        metavar="BENCHMARK",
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


def validity(
    *,
    benchmarks: Benchmarks,
    data: Data = None,
    model: run_options.Models = None,
    base_url: run_options.BaseUrl = None,
    items: Items = None,
    output: run_options.FolderOrNone = None,
    labels: Labels = None,
    chronology: Chronology = None,
    before: Before = None,
    scores: Scores = None,
    archetype: Archetype = None,
    baseline: Baseline = None,
    precision: run_options.Precision = None,
    reply_tokens: run_options.ReplyTokens = None,
    pace: run_options.Pace,
    ray: run_options.Ray = None,
    dry_run: run_options.DryRun = False,
    delivery: deliver.Everywhere,
    seed: options.SeedOrNone = None,
) -> None:
    """Audit a benchmark by perturbing it.

    The evidence is withheld unless the audit itself passes six gates. With --model and -o it makes
    the calls, and the same command resumes.
    """
    from calibrant.runs.validity.folder import OWN_FILES
    from calibrant.workflows import validity as workflow

    files = [*benchmarks, *(data or ()), *(scores or ()), *(labels or ()), chronology]
    runs = [output, before, *benchmarks]
    delivery.prepare(*files, runs=runs, own_files=OWN_FILES, dry_run=dry_run)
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
        **pace,
        ray=ray,
    )
    delivery.send(result)
