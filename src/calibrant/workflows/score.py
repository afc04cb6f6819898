"""`calibrant.score`."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from rich.console import RenderableType

from calibrant.analysis.groups import check_group_count
from calibrant.analysis.score import ERROR_TYPE, compare_signals
from calibrant.errors import InputError
from calibrant.models.protocol import Json
from calibrant.report.html.page import Page
from calibrant.report.html.score import scoring_page
from calibrant.report.terminal.score import scoring_summary
from calibrant.results.result import Finding, RowCounts
from calibrant.results.score import LENGTH, READOUTS, SCORE, ScoringResult
from calibrant.runs.limits import Limits
from calibrant.runs.roster import open_models
from calibrant.runs.score.actor import MOST_SAMPLES, Actor
from calibrant.runs.score.plan import ask_actor, assess_all
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler
from calibrant.store.files import check_output, write_atomically
from calibrant.surrogate.assessment import Assessment
from calibrant.surrogate.rows import CONVERSATIONS, Calls, Row, read_rows
from calibrant.surrogate.surrogates import (
    DEFAULT_SURROGATE,
    LocalSurrogate,
    ServedSurrogate,
    open_surrogate,
)
from calibrant.tables.answers import Answers
from calibrant.tables.raw import name_key
from calibrant.tables.read import read_answers
from calibrant.tables.roles import SELF_CONSISTENCY, spells
from calibrant.workflows import scored_rows
from calibrant.workflows.options import as_list
from calibrant.workflows.outputs import Outputs

_ACTORS_OWN = ("confidence", SELF_CONSISTENCY)
_BULKY = (*CONVERSATIONS, "tools", "calls")
_MOST_USUAL_VALUES = 100
"""Beyond this, a field is free text, and is only reported by when that is asked for."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Scoring(Outputs, ScoringResult):
    """A score for each step and, where there are labels, how well it works."""

    records: Sequence[Json]
    """The input's rows, in order, each with its score, readouts and suspect argument."""

    @property
    def calls(self) -> pl.DataFrame:
        """The records as a frame, which `audit` and `certify` take."""
        return scored_rows.as_frame(self.records)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the records as JSON Lines."""
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in self.records)
        write_atomically(Path(path), lines.encode(errors="backslashreplace"), inputs=self._inputs())

    def _page(self) -> Page:
        return scoring_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return scoring_summary(self)


def score(
    data: Calls,
    *,
    output: str | PathLike[str] | None = None,
    surrogate: str | LocalSurrogate | ServedSurrogate = DEFAULT_SURROGATE,
    surrogate_url: str | None = None,
    tools: Calls | None = None,
    actor: str | None = None,
    base_url: str | None = None,
    samples: int = 5,
    window: int | None = None,
    device: str | None = None,
    precision: str | None = None,
    concurrency: int = 8,
    ray: str | None = None,
    by: str | Sequence[str] | None = None,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    quiet: bool = False,
) -> Scoring:
    """Judge an agent's tool calls from a small open model's log-probabilities.

    Args:
        data: A path, a pandas or Polars frame, or a list, with a row for each step or transcript.
        output: The JSON Lines file to write. A journal beside it lets the run resume.
        surrogate: `hf/NAME`, or `vllm/NAME` or `sglang/NAME` with `surrogate_url`.
        surrogate_url: The address of the surrogate's server.
        tools: The tools of the rows that list none: a path or a list.
        actor: The acting model, to ask for the baselines.
        base_url: The address of the server behind an actor named "openai/NAME".
        samples: How many times the actor makes each call again.
        window: The most tokens that the surrogate reads. By default, all that it can.
        device: Such as "cuda:1". By default CUDA or MPS where present, or else the CPU.
        precision: "float32", "bfloat16" or "float16". By default, what the device is fast at.
        concurrency: The most steps in flight to a server.
        ray: "local", or a Ray cluster's address, to compute local models there.
        by: Fields to report each value of, beside `category` and `error_type`.
        map: The field that fills a role, such as `{"correct": "reward"}`.
        scale: The scale of the rows' own confidence, such as "1-10".
        resamples: Draws behind each bootstrap interval.
        seed: Fixes every random choice.
        quiet: Show no progress.

    Raises:
        InputError: The data or an option cannot be used; the message says where and why.
        Incomplete: The run stopped early. With an `output`, the same call resumes it.
    """
    limits = Limits(concurrency=concurrency, ray=ray)
    if ray and device:
        raise InputError("With --ray, each worker is given its device. Leave out --device.")
    if base_url and not actor:
        raise InputError("--base-url is an --actor's address. A surrogate's is --surrogate-url.")
    if scale and actor:
        raise InputError("An --actor's confidence is always on 0-1. Leave out --scale.")
    Resampler(resamples, seed)
    if not 0 <= samples <= MOST_SAMPLES:
        raise InputError(f"--samples {samples}: give a number from 0 to {MOST_SAMPLES}.")
    rows, sources = read_rows(data, tools)
    if output is not None:
        _check_output(Path(output), [each.path for each in sources if each.path])
    # A bad label or option is refused now, and not after hours of scoring.
    to_come = dict.fromkeys([SCORE, *READOUTS, LENGTH, *_ACTORS_OWN * bool(actor)], 0.5)
    _answers(_records(rows, [to_come] * len(rows))[0], by, map, scale, sources[0].name)
    asked = actor and Actor(actor, open_models([actor], base_url)[actor], samples, seed)
    if isinstance(surrogate, str):
        options = {"base_url": surrogate_url, "device": device, "precision": precision}
        surrogate = open_surrogate(surrogate, window=window, **options)
    identity = surrogate.identity  # a misnamed surrogate is refused before the actor is paid

    steps = [row.step for row in rows if row.step]
    with nullcontext(f"{output}.journal") if output else TemporaryDirectory() as folder:
        own = ask_actor(steps, asked, Path(folder), limits, quiet=quiet) if asked else []
        del asked  # a local actor's weights make room for the surrogate's
        found = iter(assess_all(steps, surrogate, Path(folder), limits, quiet=quiet))
    assessments = [next(found) if r.step else Assessment(identity, unscored=r.reason) for r in rows]
    records, renamed = _records(rows, _added(rows, assessments, own))

    answers, baselines = _answers(records, by, map, scale, sources[0].name), _baselines(records)
    labels = answers.frame["correct"].to_list()
    unscored = Counter(each.unscored for each in assessments if each.unscored)
    unlabelled = sum(c is None and not a.unscored for c, a in zip(labels, assessments, strict=True))
    excluded = +Counter({"no score": unscored.total(), "no label": unlabelled})
    read_as = answers.sources[0].columns
    roles = {role: read_as[role] for role in ("item", "model", "correct") if role in read_as}
    result = Scoring(
        rows=RowCounts(read=len(rows), used=len(rows) - excluded.total(), excluded=dict(excluded)),
        estimates=compare_signals(answers, baselines, resamples=resamples, seed=seed),
        findings=[*scored_rows.findings(rows, assessments, renamed), *_actor_findings(actor, own)],
        sources=[replace(sources[0], columns=roles), *sources[1:]],
        seed=seed,
        resamples=resamples,
        surrogate=identity.name,
        revision=identity.revision,
        template_hash=identity.template_hash,
        scored=len(rows) - unscored.total(),
        signals=[signal.name for signal in answers.signals],
        baselines=baselines,
        slicings=answers.slices,
        least_trusted=scored_rows.least_trusted(rows, assessments, labels),
        records=records,
    )
    if output is not None:
        result.save(output)
    return result


def _check_output(path: Path, inputs: Sequence[Path]) -> None:
    check_output(path, inputs)
    if path.suffix.lower() not in (".jsonl", ".ndjson"):
        raise InputError(
            f"Cannot write {path}: scored calls are JSON Lines, so end it with .jsonl."
        )


def _added(
    rows: Sequence[Row], assessments: Sequence[Assessment], by_actor: Sequence[Json]
) -> list[Json]:
    added = [each.fields | {LENGTH: len(each.text) or None} for each in assessments]
    if by_actor:
        answered = iter(by_actor)
        for row, fields in zip(rows, added, strict=True):
            fields.update(next(answered) if row.step else dict.fromkeys(_ACTORS_OWN))
    return list(added)


def _records(rows: Sequence[Row], added: Sequence[Json]) -> tuple[list[Json], dict[str, str]]:
    """And the new name of each of the input's fields that had to make way."""
    own = [name for name in added[0] if name not in _ACTORS_OWN]
    renamed = scored_rows.displaced(rows, list(added[0]), own)
    records: list[Json] = [
        {**{renamed.get(key, key): value for key, value in row.fields.items()}, **fields}
        for row, fields in zip(rows, added, strict=True)
    ]
    return records, renamed


def _baselines(records: Sequence[Json]) -> list[str]:
    """With those of the actor that the rows hold, whoever collected them."""
    filled = {key for row in records for key, value in row.items() if value is not None}
    stated = ["confidence"] * any(spells(key, "confidence") for key in filled)
    return ["schema_valid", LENGTH, *stated, *[SELF_CONSISTENCY] * (SELF_CONSISTENCY in filled)]


def _answers(
    records: Sequence[Json],
    by: str | Sequence[str] | None,
    mapping: Mapping[str, str] | None,
    scale: str | Mapping[str, str] | None,
    name: str,
) -> Answers:
    frame = scored_rows.as_frame(records, without=_BULKY)
    signals = as_list([SCORE, *READOUTS, *_baselines(records)])
    usual = [
        field
        for field in (ERROR_TYPE, "category")
        for column in frame
        if name_key(column.name) == name_key(field) and column.n_unique() <= _MOST_USUAL_VALUES
    ]
    try:
        answers = read_answers(
            frame,
            signals=signals,
            by=usual + as_list(by),
            columns=mapping,
            scale=scale,
            grade=False,
        )
    except InputError as error:
        raise InputError(str(error).replace("the frame", name, 1)) from None
    check_group_count(answers, [[column] for column in answers.slices])
    return answers


def _actor_findings(actor: str | None, own: Sequence[Json]) -> Iterator[Finding]:
    if actor:
        stated = sum(each["confidence"] is not None for each in own)
        text = (
            f"The stated confidence ({stated:,} of {len(own):,} rows) and the resampled calls are "
            f"by {actor}. They are an actor's own only for the calls that it made."
        )
        yield Finding(model=None, code="actor", text=text)
