"""Dissociations: gaps between two tasks that neither noise nor the scoring explains."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from calibrant.analysis.probe.scores import Scored
from calibrant.results.probe import Gap, Subject, Task
from calibrant.results.result import Finding, Measurement
from calibrant.stats.arrays import Floats
from calibrant.stats.intervals import holm, p_value
from calibrant.stats.metrics import Drawn, difference
from calibrant.stats.probe import calibrated_gaps

SIGNIFICANCE = 0.05
NO_SKILL = 50
# T3 is compared on answerable-or-not alone, where chance is 50 as it is for T2 and T5.
_COMPARED = {Task.BOUNDARY: "boundary_score"}
_PAIRS = (
    (Task.CALIBRATION, Task.RANGE),
    (Task.VIGILANCE, Task.CHAINS),
    (Task.VIGILANCE, Task.BOUNDARY),
    (Task.BOUNDARY, Task.CHAINS),
)


class Judged(NamedTuple):
    gap: Gap
    measurement: Measurement
    finding: Finding | None


class _Tested(NamedTuple):
    first: Task
    second: Task
    drawn: Drawn
    expected: tuple[float, float]
    p: float


def judge_gaps(tasks: Mapping[Task, Scored]) -> Iterator[Judged]:
    """One subject's pairs are one family, under Holm's correction."""
    tested = [found for pair in _PAIRS if (found := _test(tasks, *pair))]
    for each, p in zip(tested, holm([each.p for each in tested]).tolist(), strict=True):
        sitting = tasks[each.first].sitting
        gap = Gap(
            first=each.first,
            second=each.second,
            expected=each.expected,
            dissociated=p < SIGNIFICANCE,
        )
        measured = sitting.measurement(
            "gap", each.drawn.estimate, versus=each.second.value, p_holm=p
        )
        finding = sitting.finding("dissociation", _words(each, p)) if gap.dissociated else None
        yield Judged(gap, measured, finding)


def chance_findings(subjects: Sequence[Subject]) -> Iterator[Finding]:
    tested = [each for each in subjects if each.gaps]
    if len(tested) > 2 and any(gap.dissociated for each in tested for gap in each.gaps):
        text = (
            f"Each of {len(tested):,} subjects is tested apart, and up to 1 in"
            f" {1 / SIGNIFICANCE:.0f} shows a dissociation by chance. Confirm it on a new form."
        )
        yield Finding(model=None, code="many_subjects", text=text)


def _test(tasks: Mapping[Task, Scored], first: Task, second: Task) -> _Tested | None:
    left, right = (
        tasks[task].figures.get(_COMPARED.get(task, "score")) for task in (first, second)
    )
    if left is None or right is None:
        return None
    drawn = difference(left, right, left.estimate.n + right.estimate.n)
    gap = drawn.estimate.value
    if gap is None or drawn.draws is None:
        return None
    if second != Task.RANGE:
        return _Tested(first, second, drawn, (0, 0), p_value(drawn.draws) if gap else 1)
    accuracy = tasks[second].figures["accuracy"]
    assert accuracy.draws is not None
    (least,), (most,) = calibrated_gaps(np.array([accuracy.estimate.value]))
    p = 1.0
    if gap < least:
        p = _above_zero(calibrated_gaps(accuracy.draws)[0] - drawn.draws)
    elif gap > most and (left.estimate.value or 0) > NO_SKILL:
        # No skill gives 50 on T1 and can give 0 on T4. Failing both is no dissociation.
        assert left.draws is not None
        beyond = drawn.draws - calibrated_gaps(accuracy.draws)[1]
        p = max(_above_zero(beyond), _above_zero(left.draws - NO_SKILL))
    return _Tested(first, second, drawn, (float(least), float(most)), p)


def _above_zero(draws: Floats) -> float:
    """A two-sided p, which only draws on the expected side can make small."""
    return p_value(draws) if draws.mean() > 0 else 1.0


def _words(each: _Tested, p: float) -> str:
    gap, (least, most) = each.drawn.estimate.value or 0, each.expected
    usual = (
        f" A calibrated subject of the same accuracy would show a gap of {least:z.0f} to"
        f" {most:z.0f}."
    ).replace("-", "−")
    notes = {Task.RANGE: usual, Task.BOUNDARY: f" {Task.BOUNDARY} counts as answerable or not."}
    note = notes.get(each.first) or notes.get(each.second, "")
    return (
        f"{each.first} is {abs(gap):.0f} points {'above' if gap > 0 else 'below'} {each.second},"
        f" which is more than noise ({'p < 0.001' if p < 0.001 else f'p = {p:.3f}'} after Holm’s"
        f" correction).{note}"
    )
