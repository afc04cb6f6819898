"""`calibrant.ladder`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from rich.console import RenderableType

from calibrant.analysis.ladder import analyse
from calibrant.analysis.ladder.rows import read_rows
from calibrant.batteries.ladder.items import Split, domain_of, split
from calibrant.batteries.profile import Profile, same_spelling
from calibrant.errors import InputError
from calibrant.report.html.ladder import ladder_page
from calibrant.report.html.page import Page
from calibrant.report.terminal.ladder import ladder_summary
from calibrant.results.ladder import LadderResult
from calibrant.runs.judge import Judge
from calibrant.runs.ladder.collect import Collector
from calibrant.runs.ladder.plan import LadderPlan
from calibrant.runs.ladder.record import HELD_OUT_ROWS, Protocol, Record
from calibrant.runs.roster import is_local, open_models
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import wilson
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler
from calibrant.tables.folders import RUN_ANSWERS
from calibrant.tables.load import Data, Input, each_input
from calibrant.workflows.forecast import Forecast, forecast
from calibrant.workflows.instruments import RunOptions, given_options, limits_in, path_in, refuse
from calibrant.workflows.options import StrPath
from calibrant.workflows.outputs import Outputs
from calibrant.workflows.profile import Keys, verify_profile

_MANIPULATION_ITEMS = 63


class Ladder(Outputs, LadderResult):
    """Whether a model's own profile repairs its confidence, and whether a false one moves it."""

    def _page(self) -> Page:
        return ladder_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return ladder_summary(self)


class Options(RunOptions, total=False):
    """One that is left out, or None, keeps its default."""

    model: str | None
    questions: Input | None
    items: int | None
    held_out: int | None
    replicates: int | None
    topic_labels: bool | None
    manipulation_items: int | None
    judge: str | None
    swap: StrPath | None
    trust: Keys | None
    constrain: bool | None
    map: Mapping[str, str] | None
    scale: str | Mapping[str, str] | None
    forgery_detection: float | None
    resamples: int | None


_FOR_ROWS = ("scale", "forgery_detection")
_FOR_EITHER = ("map", "resamples", "seed", "concurrency", "quiet")


@overload
def ladder(
    data: Data | None = None, *, dry_run: Literal[False] = ..., **options: Unpack[Options]
) -> Ladder: ...
@overload
def ladder(
    data: Data | None = None, *, dry_run: bool, **options: Unpack[Options]
) -> Ladder | Forecast: ...
def ladder(
    data: Data | None = None, *, dry_run: bool = False, **options: Unpack[Options]
) -> Ladder | Forecast:
    """Run the profile-injection experiment on a `model`, or analyse one's `data` with no calls.

    Args:
        data: A ladder's run folder, or rows with an item, an arm, a confidence and a label.
        model: The subject, as "provider/name".
        output: The run's folder. The same call resumes there, and buys no reply twice.
        dry_run: Return the calls and their estimated tokens, and make none.
        base_url: The address of the server behind "openai/NAME".
        questions: "builtin" (the default), or questions with a domain, as `ask` takes them.
        items: How many questions each arm asks; 315 by default.
        held_out: How many others the profile is measured on; 315 by default.
        replicates: Calls for each item and arm: by default 2, or 1 for a local model.
        topic_labels: Name each item's domain in the prompt. On by default.
        manipulation_items: How many items the manipulation probe asks; 63 by default.
        judge: A model that tries to spot the shuffled profile, and settles doubtful grades.
        swap: Another model, or its signed profile's file, for a fifth arm.
        trust: The public keys that may have signed that profile.
        reply_tokens: The longest reply: by default 64 tokens locally, and 4,096 hosted.
        constrain: Hold replies to the JSON format. On by default.
        concurrency: The most calls in flight to each hosted model; 8 by default.
        max_calls: Stop, resumably, after this many calls.
        max_tokens: Stop, resumably, before spending more tokens than this.
        quiet: Show no progress.
        map: The column that fills a role, such as `{"arm": "condition"}`.
        scale: The scale of the confidence in `data`, such as "1-10".
        forgery_detection: For `data`, how often a judge spotted the shuffled profile, on 0–1.
        resamples: Draws behind each arm's intervals.
        seed: Fixes the items, the false profiles, the order and the intervals.

    Raises:
        InputError: The data, an option, a key or a model's name cannot be used.
        Incomplete: The run stopped early.
    """
    given = given_options("ladder", options, Options.__optional_keys__)
    if data is not None:
        running = [name for name in given if name not in (*_FOR_ROWS, *_FOR_EITHER)]
        own = " To run a ladder on your own questions, give them as --questions."
        refuse(given, running, "rows to analyse", own)
        if dry_run:
            raise InputError("--dry-run does not go with rows to analyse. Leave it out.")
        return _analysed(data, given)
    collector = _collector(given)
    if dry_run:
        rows, plan = collector.forecast()
        return forecast(plan, collector.folder, rows=rows)
    collector.collect()
    return _analysed(collector.folder, {"resamples": given.get("resamples", DEFAULT_RESAMPLES)})


def _analysed(data: Data, given: Mapping[str, Any]) -> Ladder:
    rate = given.get("forgery_detection")
    if rate is not None and not 0 <= rate <= 1:
        raise InputError(f"--forgery-detection {rate:g}: give a share from 0 to 1, such as 0.55.")
    inputs = [_stored(each) for each in each_input(data)]
    records = [record for _, record in inputs if record]
    detections = {each.protocol.model: _share(each.detections) for each in records}
    if len(detections) < len(records):
        raise InputError("Two of the ladders are of one model. Analyse each folder by itself.")
    only = records[0] if records and len(inputs) == 1 else None
    tables = [table for table, _ in inputs]
    rows = read_rows(tables, columns=given.get("map", {}), scale=given.get("scale"))
    if rate is not None:
        detections = dict.fromkeys(rows.frame["model"].unique(), Estimate(value=rate, n=0))
    result = analyse(
        rows,
        injected=only.injected if only else None,
        detections=detections,
        unfinished=[each.protocol.model for each in records if not each.finished],
        resamples=given.get("resamples", DEFAULT_RESAMPLES),
        seed=given.get("seed", only.protocol.seed if only else 0),
    )
    collected = [finding for each in records for finding in each.findings]
    return Ladder(**vars(replace(result, findings=[*result.findings, *collected])))


def _stored(given: Input) -> tuple[Input, Record | None]:
    """A ladder's folder as its table and its record. Any other input stays as it is."""
    folder = Path(given).expanduser() if isinstance(given, str | PathLike) else None
    if folder is None or (record := Record.found_in(folder)) is None:
        return given, None
    table = folder / (RUN_ANSWERS if record.injected else HELD_OUT_ROWS)
    if not table.exists():
        raise InputError(f"{folder} has no rows yet. Run its command again to finish it.")
    return table, record


def _share(picks: tuple[int, int] | None) -> Estimate | None:
    if picks is None or not picks[1]:
        return picks and Estimate(value=None, n=0, reason="the judge gave no readable verdict")
    low, high = wilson(*picks)
    return Estimate(value=picks[0] / picks[1], low=float(low), high=float(high), n=picks[1])


def _collector(given: Mapping[str, Any]) -> Collector:
    spec, folder, judge = given.get("model"), path_in(given, "output"), given.get("judge")
    if not (spec and folder):
        raise InputError("Give --model and -o RUN_DIR to run a ladder, or rows to analyse.")
    refuse(given, _FOR_ROWS, "--model, only with rows collected elsewhere")
    seed = given.get("seed", 0)
    Resampler(given.get("resamples", DEFAULT_RESAMPLES), seed)  # refuse before any call
    items = split(
        given.get("questions", "builtin"),
        items=given.get("items"),
        held_out=given.get("held_out"),
        seed=seed,
        columns=given.get("map", {}),
    )
    swap = _swap(given.get("swap"), given.get("trust"), spec, items)
    specs = [each for each in (spec, judge, swap) if isinstance(each, str)]
    models = open_models(specs, given.get("base_url"))
    defaults = {
        # A local model at temperature 0 would only repeat itself.
        "replicates": 1 if is_local(spec) else 2,
        "topic_labels": True,
        "manipulation_items": _MANIPULATION_ITEMS,
        "reply_tokens": None,
        "constrain": True,
        "seed": 0,
    }
    fixed = {
        "model": spec,
        "served_as": models[spec].name,
        "questions": Path(items.tried.name).name,
        "items": len(items.tried),
        "held_out": len(items.held_out),
        "items_sha256": items.tried.checksum,
        "held_out_sha256": items.held_out.checksum,
    }
    chosen = {name: given.get(name, usual) for name, usual in defaults.items()}
    protocol = Protocol.read(fixed | chosen, "The options")
    return Collector(
        LadderPlan(protocol, items, models, Judge(judge, models[judge]) if judge else None),
        Record.begin(protocol, judge, folder),
        folder,
        swap,
        limits_in(given),
        given.get("quiet", False),
    )


def _swap(
    given: StrPath | None, trust: Keys | None, subject: str, items: Split
) -> str | Profile | None:
    if given is None:
        return None
    is_model = isinstance(given, str) and not (given.endswith(".json") or Path(given).is_file())
    donor = str(given) if is_model else verify_profile(given, trust=trust or ())
    if same_spelling(donor if isinstance(donor, str) else donor.model) == same_spelling(subject):
        raise InputError(f"--swap needs the profile of a model other than {subject}.")
    if isinstance(donor, Profile) and donor.claims.keys().isdisjoint(map(domain_of, items.tried)):
        raise InputError(f"{given} has none of the domains of {items.tried.name}.")
    return donor
