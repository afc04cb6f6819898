"""`calibrant.probe`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import cast, get_args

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
from calibrant.runs.limits import Limits
from calibrant.runs.probe.folder import collect
from calibrant.runs.probe.plan import ProbeDesign, ProbePlan
from calibrant.runs.roster import open_models
from calibrant.stats.reliability import Level
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler
from calibrant.store.files import write_atomically
from calibrant.tables.load import Data, Input
from calibrant.tables.subjects import read_benchmarks, read_ratings
from calibrant.workflows.options import as_list
from calibrant.workflows.outputs import Outputs
from calibrant.workflows.probe_inputs import gather


class Probe(Outputs, ProbeResult):
    """Five scores, a tier and any dissociation, for each model or person."""

    def _page(self) -> Page:
        return probe_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return probe_summary(self, width)


def probe(
    data: Data | None = None,
    *,
    model: str | Sequence[str] | None = None,
    output: str | PathLike[str] | None = None,
    base_url: str | None = None,
    length: int = 1,
    repeats: int = 1,
    temperature: float | None = None,
    reply_tokens: int | None = None,
    constrain: bool = True,
    ratings: Data | None = None,
    level: str = "nominal",
    benchmark: Data | None = None,
    covariate: str | None = None,
    concurrency: int = 8,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    quiet: bool = False,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> Probe:
    """Test what models, or people, know of their own knowledge.

    Args:
        data: Finished run folders, and tables or frames of people's answers. They need no call.
        model: One or more to probe now, as "provider/name".
        output: The run's folder. The same call resumes there, and buys no reply twice.
        base_url: The address of the server behind "openai/NAME".
        length: How many blocks of 144 items to ask.
        repeats: How often to ask each item. Two or more measure reliability.
        temperature: 0 by default, or 1 with repeats, which would otherwise agree trivially.
        reply_tokens: The longest reply: by default 64 tokens locally, and 4,096 hosted.
        constrain: Hold replies to the JSON format.
        ratings: A table of raters' ratings, for reliability.
        level: What kind of rating they give: "nominal", "ordinal" or "interval".
        benchmark: A table of the models' scores elsewhere, to correlate with.
        covariate: A column of numbers in the people's answers, to correlate with.
        concurrency: The most calls in flight to each hosted model.
        max_calls: Stop, resumably, after this many calls.
        max_tokens: Stop, resumably, before spending more tokens than this.
        quiet: Show no progress.
        resamples: Draws behind each interval.
        seed: Fixes the form's items and every random choice.

    Raises:
        InputError: An input, an option, a key or a model's name cannot be used.
        Incomplete: The run stopped early, and the same call resumes it.
    """
    inputs = _as_inputs(data)
    if not (model or inputs or ratings is not None):
        raise InputError("Name a model, as in --model openai/gpt-5-mini, or give a run folder.")
    if bool(model) != (output is not None):
        raise InputError(
            "--model and -o go together. To read a finished run, give just its folder."
        )
    if level not in get_args(Level):
        raise InputError(f"--level {level}: choose from {', '.join(get_args(Level))}.")
    # All that could be refused is tried before any call is paid for.
    Resampler(resamples, seed)
    rated = None if ratings is None else read_ratings(ratings, level)
    outside = None if benchmark is None else read_benchmarks(benchmark)
    evidence = gather(inputs, seed=seed, covariate=covariate)
    if output is not None:
        plan = plan_of(model, base_url, length, repeats, temperature, reply_tokens, constrain, seed)
        limits = Limits(concurrency=concurrency, max_calls=max_calls, max_tokens=max_tokens)
        folder = Path(output).expanduser()
        collect(plan, folder, limits, quiet=quiet)
        others = (e for e in inputs if not (isinstance(e, str | Path) and Path(e) == folder))
        evidence = gather([folder, *others], seed=seed, covariate=covariate)
    evidence = replace(
        evidence,
        ratings=rated.frame if rated else None,
        level=cast(Level, level),
        benchmarks=outside.scores if outside else {},
        sources=[*evidence.sources, *(each.source for each in (rated, outside) if each)],
    )
    return Probe(**vars(analyse(evidence, resamples=resamples, seed=seed)))


def plan_of(
    model: str | Sequence[str] | None,
    base_url: str | None,
    length: int,
    repeats: int,
    temperature: float | None,
    reply_tokens: int | None,
    constrain: bool,
    seed: int,
) -> ProbePlan:
    given = {
        "models": as_list(model),
        "length": length,
        "repeats": repeats,
        "temperature": float(repeats > 1) if temperature is None else temperature,
        "reply_tokens": reply_tokens,
        "constrain": constrain,
        "seed": seed,
    }
    design = ProbeDesign.read(given, "The options")
    return ProbePlan(design, open_models(design.models, base_url))


def write_form(path: str | PathLike[str], *, length: int = 1, seed: int = 0) -> None:
    """Write the items as a CSV file for people to fill in. It holds no right answer."""
    if Path(path).is_file():
        raise InputError(f"{path} exists, and may hold someone's answers. Choose another name.")
    sheet = spreadsheet_safe(blank_sheet(form(length, seed)))
    write_atomically(Path(path), sheet.write_csv(include_bom=True))


def _as_inputs(data: Data | None) -> list[Input]:
    if isinstance(data, Sequence) and not isinstance(data, str):
        return list(data)
    return [] if data is None else [data]
