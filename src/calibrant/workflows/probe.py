"""`calibrant.probe`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack, get_args, overload

from rich.console import RenderableType

from calibrant.analysis.probe import analyse
from calibrant.batteries.probe import form
from calibrant.batteries.probe.people import blank_sheet
from calibrant.errors import InputError
from calibrant.report.export import spreadsheet_safe
from calibrant.report.html.page import Page
from calibrant.report.html.probe import probe_page
from calibrant.report.terminal.probe import probe_summary
from calibrant.results.probe import ProbeResult
from calibrant.runs.probe.folder import collect
from calibrant.runs.probe.plan import ProbeDesign, ProbePlan
from calibrant.runs.roster import open_models
from calibrant.stats.reliability import Level
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler
from calibrant.store.files import write_atomically
from calibrant.tables.load import Data
from calibrant.tables.subjects import read_benchmarks, read_ratings
from calibrant.workflows.forecast import Forecast, forecast
from calibrant.workflows.instruments import RunOptions, given_options, limits_in, listed, path_in
from calibrant.workflows.options import StrPath, as_list
from calibrant.workflows.outputs import Outputs
from calibrant.workflows.probe_inputs import gather


class Probe(Outputs, ProbeResult):
    """Five scores, a tier and any dissociation, for each model or person."""

    def _page(self) -> Page:
        return probe_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return probe_summary(self, width)


class Options(RunOptions, total=False):
    """One that is left out, or None, keeps its default."""

    model: str | Sequence[str] | None
    length: int | None
    repeats: int | None
    temperature: float | None
    constrain: bool | None
    ratings: Data | None
    level: str | None
    benchmark: Data | None
    covariate: str | None
    resamples: int | None


@overload
def probe(
    data: Data | None = None, *, dry_run: Literal[False] = ..., **options: Unpack[Options]
) -> Probe: ...
@overload
def probe(
    data: Data | None = None, *, dry_run: bool, **options: Unpack[Options]
) -> Probe | Forecast: ...
def probe(
    data: Data | None = None, *, dry_run: bool = False, **options: Unpack[Options]
) -> Probe | Forecast:
    """Test what models, or people, know of their own knowledge.

    Args:
        data: Finished run folders, and tables or frames of people's answers. They need no call.
        model: One or more to probe now, as "provider/name".
        output: The run's folder. The same call resumes there, and buys no reply twice.
        dry_run: Return the calls and their estimated tokens, and make none.
        base_url: The address of the server behind "openai/NAME".
        length: How many blocks of 144 items to ask; 1 by default.
        repeats: How often to ask each item. Two or more measure reliability.
        temperature: 0 by default, or 1 with repeats, which would otherwise agree trivially.
        reply_tokens: The longest reply: by default 64 tokens locally, and 4,096 hosted.
        constrain: Hold replies to the JSON format. On by default.
        ratings: A table of raters' ratings, for reliability.
        level: What kind of rating they give: "nominal" (the default), "ordinal" or "interval".
        benchmark: A table of the models' scores elsewhere, to correlate with.
        covariate: A column of numbers in the people's answers, to correlate with.
        concurrency: The most calls in flight to each hosted model; 8 by default.
        max_calls: Stop, resumably, after this many calls.
        max_tokens: Stop, resumably, before spending more tokens than this.
        quiet: Show no progress.
        resamples: Draws behind each interval.
        seed: Fixes the form's items and every random choice.

    Raises:
        InputError: An input, an option, a key or a model's name cannot be used.
        Incomplete: The run stopped early, and the same call resumes it.
    """
    given = given_options("probe", options, Options.__optional_keys__)
    inputs, models, folder = listed(data), as_list(given.get("model")), path_in(given, "output")
    if not (models or inputs or "ratings" in given):
        raise InputError("Name a model, as in --model openai/gpt-5-mini, or give a run folder.")
    if bool(models) != bool(folder):
        raise InputError(
            "--model and -o go together. To read a finished run, give just its folder."
        )
    if dry_run and not folder:
        raise InputError("A dry run needs --model and -o.")
    if (level := given.get("level", "nominal")) not in get_args(Level):
        raise InputError(f"--level {level}: choose from {', '.join(get_args(Level))}.")
    seed, resamples = given.get("seed", 0), given.get("resamples", DEFAULT_RESAMPLES)
    # All that could be refused is tried before any call is paid for.
    Resampler(resamples, seed)
    rated = read_ratings(given["ratings"], level) if "ratings" in given else None
    outside = read_benchmarks(given["benchmark"]) if "benchmark" in given else None
    evidence = gather(inputs, seed=seed, covariate=given.get("covariate"))
    if folder:
        plan = _plan(models, given)
        if dry_run:
            return forecast(plan, folder, rows=len(plan))
        collect(plan, folder, limits_in(given), quiet=given.get("quiet", False))
        others = (e for e in inputs if not (isinstance(e, str | Path) and Path(e) == folder))
        evidence = gather([folder, *others], seed=seed, covariate=given.get("covariate"))
    evidence = replace(
        evidence,
        ratings=rated.frame if rated else None,
        level=level,
        benchmarks=outside.scores if outside else {},
        sources=[*evidence.sources, *(each.source for each in (rated, outside) if each)],
    )
    return Probe(**vars(analyse(evidence, resamples=resamples, seed=seed)))


def _plan(models: Sequence[str], given: Mapping[str, Any]) -> ProbePlan:
    defaults = {
        "length": 1,
        "repeats": 1,
        "temperature": float(given.get("repeats", 1) > 1),
        "reply_tokens": None,
        "constrain": True,
        "seed": 0,
    }
    chosen = {name: given.get(name, usual) for name, usual in defaults.items()}
    design = ProbeDesign.read({"models": models, **chosen}, "The options")
    return ProbePlan(design, open_models(design.models, given.get("base_url")))


def write_form(path: StrPath, *, length: int = 1, seed: int = 0) -> None:
    """Write the items as a CSV file for people to fill in. It holds no right answer."""
    if Path(path).is_file():
        raise InputError(f"{path} exists, and may hold someone's answers. Choose another name.")
    sheet = spreadsheet_safe(blank_sheet(form(length, seed)))
    write_atomically(Path(path), sheet.write_csv(include_bom=True))
