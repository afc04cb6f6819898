"""`calibrant.validity`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from rich.console import RenderableType

from calibrant.analysis.validity import judge
from calibrant.analysis.validity.chronology import changes_between, filled_in, with_comparisons
from calibrant.batteries.benchmarks.benchmark import Benchmark
from calibrant.errors import InputError
from calibrant.models.protocol import Model
from calibrant.report.export import spreadsheet_safe
from calibrant.report.html.page import Page
from calibrant.report.html.validity import validity_page
from calibrant.report.terminal.validity import validity_summary
from calibrant.results.validity import ValidityResult
from calibrant.runs.runner import run
from calibrant.runs.turns import check_ahead
from calibrant.runs.validity.chronology import read_chronology
from calibrant.runs.validity.folder import Record, cells_replaced, load_run, save_run
from calibrant.runs.validity.labels import sheet, with_labels
from calibrant.runs.validity.plan import Plan
from calibrant.runs.validity.scores import WISHES
from calibrant.runs.validity.sources import Named, benchmarks_of, imported, models_of
from calibrant.tables.load import Data, load
from calibrant.workflows.forecast import Forecast, forecast
from calibrant.workflows.instruments import (
    RunOptions,
    given_options,
    limits_in,
    listed,
    path_in,
    refuse,
)
from calibrant.workflows.options import StrPath
from calibrant.workflows.outputs import Outputs

DEFAULT_ITEMS = 200
_FOR_MODELS = ("data", "model", "base_url", "items", "precision", "reply_tokens", "ray", "dry_run")
_FOR_SCORES = ("archetype", "baseline")


class Validity(Outputs, ValidityResult):
    """Each model × benchmark cell's gates and status, and its CSR where that may be reported."""

    def _page(self) -> Page:
        return validity_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return validity_summary(self)


class Options(RunOptions, total=False):
    """One that is left out, or None, keeps its default."""

    data: Data | None
    model: str | Model | Sequence[str | Model] | None
    items: int | None
    scores: Data | None
    archetype: str | None
    baseline: str | float | None
    labels: Data | None
    chronology: StrPath | None
    before: StrPath | None
    precision: str | None
    ray: str | None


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
    given = given_options("validity", options, Options.__optional_keys__)
    given |= {"dry_run": True} if dry_run else {}
    named, folder, old = listed(benchmark), path_in(given, "output"), path_in(given, "before")
    # What can be refused is read before any call is paid for.
    chronology = read_chronology(path) if (path := path_in(given, "chronology")) else None
    label_files = load(labels, WISHES) if (labels := listed(given.get("labels"))) else []
    before = judge(load_run(old)) if old else None
    if (seed := given.get("seed", 0)) < 0:
        raise InputError("The seed must be 0 or more.")
    earlier = Record.claim(folder) if folder else None
    if stored := _stored_run(named, given):
        refuse(given, (*_FOR_MODELS, *_FOR_SCORES, "seed"), "a finished run")
        if old and old.samefile(stored):
            raise InputError("--before names this same run. Give the run from before the fix.")
        evidence = load_run(stored)
        if folder and earlier and not load_run(folder).scores.equals(evidence.scores):
            raise InputError(f"{folder} holds another run. Choose another folder, or leave out -o.")
        folder = folder or stored
    elif tables := listed(given.get("scores")):
        refuse(given, _FOR_MODELS, "--scores")
        evidence = imported(named, tables, given.get("archetype"), given.get("baseline"), seed)
    else:
        refuse(given, _FOR_SCORES, "a benchmark that declares its own")
        if folder is None or not given.get("model"):
            raise InputError(
                "To audit a benchmark, give --model and -o RUN_DIR, or another harness's --scores."
                " To judge a run again, give only the path of its folder."
            )
        limits, plan = limits_in(given), _plan(named, given, seed)
        if dry_run:
            return forecast(plan, folder, rows=plan.size)
        check_ahead(plan.models, folder)
        run(plan, folder, limits, total=plan.size, quiet=given.get("quiet", False))
        evidence = plan.evidence(folder)
    if earlier and not stored:
        evidence = replace(evidence, labels=earlier.labels, chronology=earlier.chronology)
    found = evidence
    if chronology is not None:
        evidence = replace(evidence, chronology=with_comparisons(chronology, evidence.chronology))
    if label_files:
        evidence = with_labels(evidence, label_files)
    if before and evidence.chronology:
        changes = changes_between(before, judge(evidence))
        evidence = replace(
            evidence, chronology=[filled_in(b, changes) for b in evidence.chronology]
        )
    replaced = list(cells_replaced(folder, evidence)) if folder and earlier else []
    if folder and (folder != stored or evidence is not found):
        save_run(folder, evidence, spreadsheet_safe(sheet(evidence)).write_csv(include_bom=True))
    result = judge(evidence)
    changes = changes_between(before, result) if before else []
    findings = [*result.findings, *replaced]
    return Validity(**vars(replace(result, changes=changes, findings=findings)))


def _stored_run(named: Sequence[Named], given: Mapping[str, Any]) -> Path | None:
    """A folder that shares a benchmark's name is no run to judge when there is a model to call."""
    if len(named) != 1 or isinstance(named[0], Benchmark) or given.keys() & {"model", "scores"}:
        return None
    return path if (path := Path(named[0]).expanduser()).is_dir() else None


def _plan(named: Sequence[Named], given: Mapping[str, Any], seed: int) -> Plan:
    """A bad option or a missing extra is refused before any download."""
    items, reply_tokens = given.get("items", DEFAULT_ITEMS), given.get("reply_tokens")
    if any(count is not None and count < 1 for count in (items, reply_tokens)):
        raise InputError("--items and --reply-tokens must be at least 1.")
    models = models_of(listed(given["model"]), given.get("base_url"), given.get("precision"))
    benchmarks = benchmarks_of(named, listed(given.get("data")))
    return Plan(benchmarks, models, items=items, seed=seed, reply_tokens=reply_tokens)
