"""Any input to the table of answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Finding, Source
from calibrant.tables import advice, items, samples, sweeps
from calibrant.tables.answers import Answers, Signal, slice_column
from calibrant.tables.distinct import all_differ
from calibrant.tables.formats.values import checksum, stack
from calibrant.tables.keys import join_keys
from calibrant.tables.load import Data, Loaded, default_models, load
from calibrant.tables.part import Part
from calibrant.tables.raw import name_key
from calibrant.tables.roles import SELF_CONSISTENCY, Roles, check_mapping, no_such_column
from calibrant.tables.signals import CONFIDENCE, SignalRequest, choose_signals
from calibrant.tables.wishes import Wishes

__all__ = ["Data", "read_answers"]


def read_answers(
    data: Data,
    *,
    signals: Sequence[str] = (),
    by: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    texts: Sequence[str] = (),
    grade: bool = True,
) -> Answers:
    """Read files, folders or frames as one table of answers, or raise `InputError`.

    `signals` replaces the default signals, `by` names columns to slice by, and `columns` says
    which column fills a role. `scale`, such as "1-10", is that of the confidence (or else of
    every signal); as a mapping it declares each signal's own.

    `texts` adds those of "answer", "gold" and "question" that the input has, and then neither a
    label nor a signal is required. An input with gold answers and no labels is graded by rule.
    With `grade` false, no answer is compared with a gold answer or with another sample.

    A model that answered the same items at several temperatures, or in several arms, becomes one
    model at each, unless `by` names that column.
    """
    signals, by = ([names] if isinstance(names, str) else names for names in (signals, by))
    loaded = load(data, Wishes.of(signals=signals, by=by, columns=columns))
    for each in loaded:
        if not each.table.height:
            log = each.table.log
            fix = log.empty_advice if log else "Give a header and a row for each answer."
            raise InputError(f"{each.name} has no rows. {fix}")
    mapping = check_mapping(columns or {}, [each.table for each in loaded])
    loaded, keys = join_keys(loaded, mapping, signals)
    parts = [
        Part(Roles(samples.spread(Roles(each.table, mapping), compare=grade), mapping), model)
        for each, model in zip(loaded, default_models(loaded), strict=True)
    ]
    slices = _slices(by, parts)
    frame, noticed = _identities(parts)
    subjects, shown, swept = _swept(frame, parts, slices) if grade else (frame, frame, [])
    requests = _requests(parts, subjects, signals, scale, compare_samples=grade and not noticed)
    for part in parts:
        part.read_signals(requests)
        part.read_outcomes(grade=grade)
        part.read_slices(slices)
        part.read_texts(texts)

    frame = _combine(parts).with_columns(subjects)
    if "doubtful" in frame:
        frame = frame.with_columns(pl.col("doubtful").fill_null(False))
    if "item" in frame and SELF_CONSISTENCY in (request.name for request in requests):
        frame = _with_self_consistency(frame, parts, asked=bool(signals))
    findings = [finding for part in parts for finding in part.findings] + noticed + swept
    frame = frame.with_columns(shown["model"])
    if not texts:
        findings += _gaps(parts, frame, requests, asked=signals)
    for name, column in ({n: slice_column(n) for n in slices} | {"model": "model"}).items():
        findings += advice.similar_names(frame[column], name)
    return Answers(
        frame=items.with_item_codes(frame) if "item" in frame else frame,
        signals=[_signal(request, parts) for request in requests],
        slices=slices,
        sources=[*map(_source, loaded, parts), *(k.loaded.source(k.columns) for k in keys)],
        findings=findings,
    )


def _slices(by: Sequence[str], parts: Sequence[Part]) -> list[str]:
    slices = list({name_key(name): name.strip() for name in by}.values())
    for name in slices:
        if name_key(name) != "model" and all(part.roles.named(name) is None for part in parts):
            raise no_such_column(name, "--by ", [part.roles.table for part in parts])
    return slices


def _identities(parts: Sequence[Part]) -> tuple[pl.DataFrame, list[Finding]]:
    """Each row's model and item, and any doubt about which rows are one item."""
    for part in parts:
        part.read_items()
    frame = _combine(parts)
    if "item" not in frame or all_differ(frame["item"]):
        return frame, []
    if not any(part.roles.candidates("item") for part in parts):
        return frame, items.few_questions(frame, parts[0].columns.get("item", "question"))
    named = next((part.columns["item"] for part in parts if part.has_named_items), None)
    if any(part.roles.has("question") for part in parts):
        questions = _words(parts, "question")
        if named:
            return frame, items.inconsistent(frame["item"], questions, named, "question")
        return frame.with_columns(item=items.told_apart(frame["item"], questions)), []
    if any(part.roles.has("gold") for part in parts):
        column = named or next(part.columns["item"] for part in parts if "item" in part.columns)
        return frame, items.inconsistent(
            frame["item"], _words(parts, "gold"), column, "gold answer"
        )
    return frame, []


def _swept(
    frame: pl.DataFrame, parts: Sequence[Part], slices: Sequence[str]
) -> tuple[pl.DataFrame, pl.DataFrame, list[Finding]]:
    """The rows with their models told apart by every sweep, and by those that are not slices."""
    subjects, shown, findings = frame, frame, []
    for sweep in (sweeps.TEMPERATURES, sweeps.ARMS):
        values = _stacked([sweep.values_in(part.roles.table) for part in parts], parts)
        if (apart := sweep.kept_apart(subjects, values)) is None:
            continue
        findings.append(sweep.finding(pooled=sweep.is_sliced(slices)))
        if not sweep.is_sliced(slices):
            named = apart if shown is subjects else sweep.kept_apart(shown, values)
            shown = shown if named is None else named
        subjects = apart
    return subjects, shown, findings


def _words(parts: Sequence[Part], role: str) -> pl.Series:
    """Null where an input has none, or has two columns that could be."""
    found = [p.texts.text(role) if len(p.roles.candidates(role)) == 1 else None for p in parts]
    return _stacked(found, parts).cast(pl.String)


def _requests(
    parts: Sequence[Part],
    frame: pl.DataFrame,
    signals: Sequence[str],
    scale: str | Mapping[str, str] | None,
    *,
    compare_samples: bool,
) -> list[SignalRequest]:
    """The signals to read, among them those that are made from the rows' words."""
    asked = set(map(name_key, signals))
    made = []
    if (not asked or CONFIDENCE in asked) and any(
        part.states_confidence(asked=bool(asked)) for part in parts
    ):
        made.append(CONFIDENCE)
    if "item" in frame and any(part.texts.has_answers for part in parts):
        by_design = not asked and compare_samples and samples.sampled_by_design(frame).any()
        if by_design or name_key(SELF_CONSISTENCY) in asked:
            made.append(SELF_CONSISTENCY)
    return choose_signals([part.roles for part in parts], signals, scale, made)


def _with_self_consistency(
    frame: pl.DataFrame, parts: Sequence[Part], *, asked: bool
) -> pl.DataFrame:
    """Work it out for the inputs that have no such column of their own."""
    answers = [
        part.texts.answer
        if part.texts.has_answers and SELF_CONSISTENCY not in part.columns
        else None
        for part in parts
    ]
    if all(each is None for each in answers):
        return frame
    shares = samples.among_rows(
        frame, _stacked(answers, parts).cast(pl.String), _words(parts, "question")
    )
    if not asked:
        shares = shares.set(~samples.sampled_by_design(frame), None)
    return frame.with_columns(pl.col(Signal(SELF_CONSISTENCY, False).column).fill_null(shares))


def _gaps(
    parts: Sequence[Part],
    frame: pl.DataFrame,
    requests: Sequence[SignalRequest],
    *,
    asked: Sequence[str],
) -> list[Finding]:
    """Say which inputs lack labels or a signal. A table that lacks both is an error."""
    findings, start = [], 0
    for part in parts:
        rows, start = frame.slice(start, part.height), start + part.height
        scored = any(r.name in part.columns or rows[r.signal.column].count() for r in requests)
        if not (scored or part.has_labels or part.roles.table.log):
            raise advice.nothing_to_read(part.roles, asked)
        if not scored:
            findings.append(advice.no_signal(part.roles, asked))
        if not part.has_labels:
            findings.append(advice.no_labels(part.roles))
    return findings


def _signal(request: SignalRequest, parts: Sequence[Part]) -> Signal:
    scales = {part.scales[request.name] for part in parts if request.name in part.scales}
    if len(scales) != 1:
        return request.signal
    low, high = scales.pop()
    return replace(request.signal, scale=(low, high))


def _source(loaded: Loaded, part: Part) -> Source:
    return Source(
        name=loaded.name,
        path=loaded.path,
        sha256=loaded.sha256 or checksum(pl.DataFrame(part.values)),
        rows=part.height,
        columns=part.columns,
        scales={name: str(scale) for name, scale in part.scales.items()},
    )


def _combine(parts: Sequence[Part]) -> pl.DataFrame:
    if len(parts) == 1:
        return pl.DataFrame(parts[0].values)
    names = dict.fromkeys(name for part in parts for name in part.values)
    return pl.DataFrame(
        {name: _stacked([part.values.get(name) for part in parts], parts) for name in names}
    )


def _stacked(columns: Sequence[pl.Series | None], parts: Sequence[Part]) -> pl.Series:
    pieces = [
        pl.repeat(None, part.height, eager=True) if cells is None else cells
        for cells, part in zip(columns, parts, strict=True)
    ]
    enums = {piece.dtype for piece in pieces if isinstance(piece.dtype, pl.Enum)}
    if len(enums) > 1:
        union = pl.Enum(pl.concat([enum.categories for enum in enums]).unique().sort())
        pieces = [piece.cast(union) for piece in pieces]
    return stack(pieces)
