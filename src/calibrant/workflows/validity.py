"""`calibrant.validity`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypedDict, Unpack, overload

from rich.console import RenderableType

from calibrant.analysis.validity import judge
from calibrant.analysis.validity.chronology import changes_between, filled_in
from calibrant.analysis.validity.evidence import Evidence
from calibrant.batteries.benchmarks.benchmark import Benchmark
from calibrant.errors import InputError
from calibrant.models.protocol import Model
from calibrant.report.export import spreadsheet_safe
from calibrant.report.html.page import Page
from calibrant.report.html.validity import validity_page
from calibrant.report.terminal.validity import validity_summary
from calibrant.results.validity import ValidityResult
from calibrant.runs.limits import Limits
from calibrant.runs.runner import run
from calibrant.runs.validity import folder as run_folder
from calibrant.runs.validity.chronology import read_chronology
from calibrant.runs.validity.labels import sheet, with_labels
from calibrant.runs.validity.plan import Plan, declared
from calibrant.runs.validity.scores import WISHES
from calibrant.runs.validity.sources import Named, benchmarks_of, imported, listed, models_of
from calibrant.tables.load import Data, load
from calibrant.workflows.forecast import Forecast, forecast
from calibrant.workflows.options import StrPath
from calibrant.workflows.outputs import Outputs

DEFAULT_ITEMS = 200
_FOR_MODELS = ("data", "model", "base_url", "items", "precision", "reply_tokens", "ray")
_FOR_SCORES = ("archetype", "baseline")


class Validity(Outputs, ValidityResult):
    """Each model × benchmark cell's gates and status, and its CSR where that may be reported."""

    def _page(self) -> Page:
        return validity_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return validity_summary(self)


class Options(TypedDict, total=False):
    data: Data | None
    model: str | Model | Sequence[str | Model] | None
    base_url: str | None
    items: int | None
    output: StrPath | None
    scores: Data | None
    archetype: str | None
    baseline: str | float | None
    labels: Data | None
    chronology: StrPath | None
    before: StrPath | None
    precision: str | None
    reply_tokens: int | None
    seed: int | None
    concurrency: int
    max_calls: int | None
    max_tokens: int | None
    ray: str | None
    quiet: bool


@overload
def validity(
    benchmark: Named | Sequence[Named], *, dry_run: Literal[False] = ..., **options: Unpack[Options]
) -> Validity: ...
@overload
def validity(
    benchmark: Named | Sequence[Named], *, dry_run: bool, **options: Unpack[Options]
) -> Validity | Forecast: ...
def validity(
    benchmark: Named | Sequence[Named], *, dry_run: bool = False, **options: Unpack[Options]
) -> Validity | Forecast:
    """Audit benchmarks by perturbing them, and withhold each CSR whose audit fails a gate.

    Args:
        benchmark: One or more of: a published name, a declaration's TOML file, a `Benchmark`.
            Or a run's folder, which is judged again with no calls.
        dry_run: Return the calls and their estimated tokens, and make none.
        data: The benchmarks' original files. A published one with no file is downloaded.
        model: One or more, as "provider/name".
        base_url: The address of the server behind "openai/NAME".
        items: The size of each benchmark's seeded sample; 200 unless given.
        output: The run's folder. The same call resumes there.
        scores: Another harness's per-item scores, to judge in place of running a model.
        archetype: With `scores`: "diagnostic", "invariance" or "mixed".
        baseline: With `scores`: "uniform", "majority", "none", or a share such as 0.25.
        labels: A labelled sample to validate the scorers against. The run records it.
        chronology: The TOML file of the audit's bugs. The run records it.
        before: An earlier run's folder, from which to fill in each bug's before and after.
        precision: For local models: "float32", "bfloat16" or "float16".
        reply_tokens: The longest reply, where refusals are scored.
        seed: Fixes the sample, the edits and the intervals.
        concurrency: The most calls in flight to each model.
        max_calls: Stop, resumably, after this many calls.
        max_tokens: Stop, resumably, before spending more tokens.
        ray: "local", or a Ray cluster's address, to compute local models there.
        quiet: Show no progress.

    Raises:
        InputError: A file, an option or a model cannot be used.
        Incomplete: The run stopped early, and the same call resumes it.
    """
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"validity() has no option {unknown.pop()!r}")
    named, output, seed = listed(benchmark), options.get("output"), options.get("seed") or 0
    folder = None if output is None else Path(output)
    # What can be refused is read before any call is paid for.
    chronology = read_chronology(Path(path)) if (path := options.get("chronology")) else None
    label_files = load(given, WISHES) if (given := listed(options.get("labels"))) else []
    before = judge(run_folder.load_run(Path(old))) if (old := options.get("before")) else None
    if seed < 0:
        raise InputError("The seed must be 0 or more.")
    if folder:
        run_folder.check_folder(folder)
    if (stored := _stored_run(named, options)) is not None:
        _refuse(options, (*_FOR_MODELS, *_FOR_SCORES, "scores", "seed"), "a finished run", dry_run)
        if old and Path(old).samefile(stored):
            raise InputError("--before names this same run. Give the run from before the fix.")
        evidence, folder = run_folder.load_run(stored), folder or stored
    elif tables := listed(options.get("scores")):
        _refuse(options, _FOR_MODELS, "--scores", dry_run)
        evidence = imported(named, tables, options.get("archetype"), options.get("baseline"), seed)
    else:
        _refuse(options, _FOR_SCORES, "a benchmark that declares its own")
        if folder is None or not options.get("model"):
            raise InputError("Give --model and -o RUN_DIR, or another harness's --scores.")
        limits = _limits(options)
        benchmarks, plan = _plan(named, options, seed)
        if dry_run:
            return forecast(plan, folder, rows=plan.size)
        evidence = _collect(plan, benchmarks, folder, limits, seed, options.get("quiet", False))
    if folder and stored is None:
        labels, bugs = run_folder.recorded(folder)
        evidence = replace(evidence, labels=labels, chronology=bugs)
    found = evidence
    if chronology is not None:
        evidence = replace(evidence, chronology=chronology)
    if label_files:
        evidence = with_labels(evidence, label_files)
    if before and evidence.chronology:
        changes = changes_between(before, judge(evidence))
        evidence = replace(
            evidence, chronology=[filled_in(b, changes) for b in evidence.chronology]
        )
    if folder and (folder != stored or evidence is not found):
        run_folder.save_run(folder, evidence, spreadsheet_safe(sheet(evidence)).write_csv())
    result = judge(evidence)
    changes = changes_between(before, result) if before else []
    return Validity(**vars(replace(result, changes=changes)))


def _stored_run(named: Sequence[Named], options: Options) -> Path | None:
    """A folder that shares a benchmark's name is no run to judge when there is a model to call."""
    if len(named) != 1 or isinstance(named[0], Benchmark) or not Path(named[0]).is_dir():
        return None
    is_new = options.get("model") or options.get("scores") is not None
    return None if is_new else Path(named[0])


def _refuse(options: Options, names: Sequence[str], why: str, dry_run: bool = False) -> None:
    given = [name for name in names if options.get(name) is not None] + ["dry_run"] * dry_run
    if given:
        raise InputError(f"--{given[0].replace('_', '-')} does not go with {why}. Leave it out.")


def _plan(named: Sequence[Named], options: Options, seed: int) -> tuple[list[Benchmark], Plan]:
    """A bad option or a missing extra is refused before any download."""
    items, reply_tokens = options.get("items"), options.get("reply_tokens")
    if any(count is not None and count < 1 for count in (items, reply_tokens)):
        raise InputError("--items and --reply-tokens must be at least 1.")
    models = models_of(
        listed(options.get("model")), options.get("base_url"), options.get("precision")
    )
    benchmarks = benchmarks_of(named, listed(options.get("data")))
    return benchmarks, Plan(
        benchmarks, models, items=items or DEFAULT_ITEMS, seed=seed, reply_tokens=reply_tokens
    )


def _limits(options: Options) -> Limits:
    return Limits(
        concurrency=options.get("concurrency", Limits.concurrency),
        max_calls=options.get("max_calls"),
        max_tokens=options.get("max_tokens"),
        ray=options.get("ray"),
    )


def _collect(
    plan: Plan,
    benchmarks: Sequence[Benchmark],
    folder: Path,
    limits: Limits,
    seed: int,
    quiet: bool,
) -> Evidence:
    run(plan, folder, limits, total=plan.size, quiet=quiet)
    return Evidence(
        scores=plan.scores(folder),
        benchmarks={each.name: declared(each) for each in benchmarks},
        sources=[source for each in benchmarks for source in each.sources],
        seed=seed,
    )
