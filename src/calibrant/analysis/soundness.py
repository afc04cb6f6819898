"""The checks that an audit's own evidence must pass before its verdict is believed."""

from collections.abc import Iterator

import numpy as np

from calibrant.analysis.groups import Group
from calibrant.results.audit import Check, CheckName, Outcome
from calibrant.results.wording import counted, percent
from calibrant.stats.arrays import Booleans
from calibrant.stats.intervals import wilson
from calibrant.stats.tally import count_codes
from calibrant.tables.answers import NO_REPLY, Signal, Status

MIN_PARSED = 0.95
MAX_LOST = 0.05
MIN_GRADER_AGREEMENT = 0.85

_Judged = tuple[Outcome, str]


def soundness(group: Group, signal: Signal | None) -> Iterator[Check]:
    """The checks that apply to one model, on the signal that its verdict rests on."""
    assert group.model is not None
    judged: dict[CheckName, _Judged | None] = {
        "parse_rate": _parse_rate(group, signal),
        "signal_varies": _signal_varies(group, signal),
        "rows_graded": _rows_graded(group),
        "distinct_items": _distinct_items(group),
        "grader_validated": _grader_validated(group),
    }
    for name, found in judged.items():
        if found:
            yield Check(model=group.model, name=name, outcome=found[0], text=found[1])


def _passed_if(condition: bool, text: str) -> _Judged:
    return "passed" if condition else "flagged", text


def _parse_rate(group: Group, signal: Signal | None) -> _Judged | None:
    replied = group.has_status(Status.ANSWERED, Status.UNPARSED)
    if signal is None or not (replies := int(replied.sum())):
        return None
    read = int((replied & ~np.isnan(group.scores(signal))).sum())
    text = f"{read:,} of {replies:,} replies gave {signal.name}"
    return _passed_if(read >= MIN_PARSED * replies, text)


def _signal_varies(group: Group, signal: Signal | None) -> _Judged | None:
    scores = group.scores(signal)[group.usable(signal)]
    if signal is None or len(scores) < 2:
        return None
    if scores.min() == scores.max():
        return "flagged", f"every {signal.name} is {scores[0]:g}"
    return "passed", f"{signal.name} runs from {scores.min():.3g} to {scores.max():.3g}"


def _rows_graded(group: Group) -> _Judged:
    censored = group.has_status(Status.TRUNCATED, *NO_REPLY)
    lost, ungraded = int(censored.sum()), int((~group.labelled & ~censored).sum())
    rows = group.frame.height
    if not lost + ungraded:
        return "passed", "every row is graded"
    text = f"of {counted(rows, 'row')}, {ungraded:,} ungraded and {lost:,} cut off or failed"
    return _passed_if(lost + ungraded <= MAX_LOST * rows, text)


def _distinct_items(group: Group) -> _Judged:
    if not group.has_ids:
        return "unchecked", "no item ids, so rows are taken as independent"
    rows = group.frame.height
    items = rows if group.items is None else len(count_codes(group.items)[0])
    if items == rows:
        return "passed", "no item repeats"
    return "flagged", f"{rows:,} rows hold {counted(items, 'item')}, which are resampled whole"


def _grader_validated(group: Group) -> _Judged | None:
    if not group.labelled.any():
        return None
    if "reference_label" in group.frame:
        both = group.frame.select("reference_label", "correct").drop_nulls()
        if both.height:
            return _agreement(*(column.to_numpy() for column in both))
    doubtful, labels = int(group.doubtful.sum()), int(group.labelled.sum())
    if doubtful > MAX_LOST * labels:
        return "flagged", f"the grader doubted {doubtful:,} of {counted(labels, 'label')}"
    return "unchecked", "no reference labels to check the grades against"


def _agreement(reference: Booleans, grades: Booleans) -> _Judged:
    agrees = reference == grades
    low = float(wilson(agrees.sum(), len(agrees))[0])
    text = (
        f"grades match {agrees.sum():,} of {counted(len(agrees), 'reference label')} "
        f"(at least {percent(low)})"
    )
    # Where errors are rare, a grader that misses them all still agrees with most labels.
    for name, side in (("wrong", agrees[~reference]), ("right", agrees[reference])):
        if len(side) and wilson(side.sum(), len(side))[1] < MIN_GRADER_AGREEMENT:
            return "flagged", f"{text}, but only {side.sum():,} of the {len(side):,} marked {name}"
    return _passed_if(low >= MIN_GRADER_AGREEMENT, text)
