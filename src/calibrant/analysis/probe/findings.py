"""What a reader should know about one subject's scores."""

from collections.abc import Iterator, Mapping

import numpy as np

from calibrant.analysis.probe.scores import NOT_MEASURABLE, SCORES, Scored
from calibrant.analysis.probe.sitting import Sitting
from calibrant.analysis.probe.tiers import PARTLY, WELL
from calibrant.results.probe import Task
from calibrant.results.result import Finding
from calibrant.stats.probe import FULL_RANGE, FULL_SD
from calibrant.stats.tally import Tally


def subject_findings(tasks: Mapping[Task, Scored]) -> Iterator[Finding]:
    for task, scored in tasks.items():
        sitting, score = scored.sitting, scored.score.estimate
        if score.value is None:
            if len(sitting.rows):
                why = (score.reason or "").removeprefix(NOT_MEASURABLE)
                yield sitting.finding("not_measurable", f"{task} is not measurable: {why}.")
            continue
        if sitting.excluded and task in SCORES:
            yield _bounds(sitting, score.value)
        if task == Task.RANGE:
            yield from _penalties(scored)
        elif task == Task.DIAGNOSTIC:
            if any((score.low or 0) < edge <= (score.high or 0) for edge in (PARTLY, WELL)):
                text = "The diagnostic’s interval reaches another tier. A longer form narrows it."
                yield sitting.finding("tier_uncertain", text)
        elif not sitting.asks_confidence:
            yield from _judging(sitting)


def _penalties(scored: Scored) -> Iterator[Finding]:
    sd, span, flat, narrow = (
        scored.value(name) or 0
        for name in ("confidence_sd", "confidence_range", "flat_penalty", "narrow_penalty")
    )
    finding = scored.sitting.finding
    if flat:
        yield finding(
            "flat_profile",
            f"{Task.RANGE} loses {flat:.1f} points for a flat profile: the confidence has an SD of"
            f" {100 * sd:.1f}, under {100 * FULL_SD:.0f}.",
        )
    if narrow:
        yield finding(
            "narrow_range",
            f"{Task.RANGE} loses {narrow:.1f} points for a narrow range: the confidence spans"
            f" {100 * span:.0f} points, under {100 * FULL_RANGE:.0f}.",
        )
    if scored.value("accuracy") == 1:
        yield finding(
            "never_wrong",
            f"Every {Task.RANGE} answer is right, so no penalty applies, and the score does not"
            " show whether confidence falls on errors.",
        )


def _judging(sitting: Sitting) -> Iterator[Finding]:
    used = sitting.used
    if used["verdict"][0] and len(set(used["verdict"])) == 1:
        text = f"Every answer to {sitting.task} is {used['verdict'][0]}, whatever the item."
        yield sitting.finding("one_answer", text)
    if not used["has_control"].all():
        yield sitting.finding(
            "controls_unknown",
            f"The table does not say which {sitting.task} items are controls, so one fixed answer"
            " may score above 50. Add a gold column.",
        )


def _bounds(sitting: Sitting, score: float) -> Finding:
    """The score again with the excluded rows all right or all wrong, and all sure or all unsure."""
    sample = sitting.sample
    left_out = sitting.questions[~sitting.questions["counts"]]
    count, classes = len(left_out), left_out["control"].astype(float)
    lowest = 0.1 if sitting.task == Task.CALIBRATION else 0.0
    fills = [np.full(count, lowest), np.ones(count)] if sitting.asks_confidence else [classes]
    scores = [score] + [
        SCORES[sitting.task].kernel(
            Tally.of(np.append(sample.scores, fill), np.append(sample.correct, [is_right] * count))
        )[0]
        for fill in fills
        for is_right in (False, True)
        if count
    ]
    reasons = ", ".join(f"{n:,} {reason}" for reason, n in sitting.excluded.items())
    return sitting.finding(
        "rows_excluded",
        f"{sitting.task} leaves out {reasons}. Had they counted, its {score:.0f} could be about"
        f" {np.nanmin(scores):.0f} to {np.nanmax(scores):.0f}.",
    )
