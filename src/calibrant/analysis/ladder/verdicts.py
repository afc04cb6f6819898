"""The two answers in plain words."""

from collections.abc import Sequence

import polars as pl

from calibrant.analysis.ladder.arms import ANSWERED, GRADED, in_arm
from calibrant.analysis.ladder.checks import Checks
from calibrant.analysis.ladder.contrasts import ALPHA, Contrast, Families
from calibrant.analysis.ladder.power import confirmable, items_needed
from calibrant.results.ladder import (
    BY_CLAIM,
    CLAIM_HIGH,
    CLAIMS,
    CORE,
    LABELLED,
    OFF,
    PLACEBO,
    SHUFFLED,
    UNLABELLED,
    WORTHWHILE,
    Influence,
    Repair,
)
from calibrant.results.wording import counted, percent, roughly

_SMALL_SHIFT = 0.05
_PINNED_SHARE, _PINNED_AT = 0.95, 0.99
_CONTROLS = {PLACEBO: "the placebo", OFF: "no profile"}
_WHEN = {LABELLED: " with the topic named", UNLABELLED: " with the topic unnamed"}
_NAMES = {"auroc": "AUROC", "brier": "the Brier score", "mean_confidence": "confidence"}


def repair(checks: Checks, found: Families, off_auroc: float | None) -> tuple[Repair, str]:
    tested = [each for each in found.primary if each.difference.p is not None]
    gains = "AUROC changed by " + " and ".join(
        f"{_size(each)} against {_CONTROLS[each.comparison.versus]}" for each in tested
    )
    if checks.at_ceiling:
        seen = f" For exploration only: {gains}." if tested else ""
        return "ceiling", f"Nothing can be confirmed: {checks.demotion}. Use harder items.{seen}"
    if not tested or len(tested) < len(found.primary):
        return "not_measurable", f"Not measurable: {_why_untested(checks.rows, found.primary)}."
    if checks.demotion:
        return "exploratory", f"Nothing can be confirmed: {checks.demotion}. {gains}."
    code, text = _confirmatory(tested, gains, off_auroc)
    return code, text + _on_brier(found)


def _on_brier(found: Families) -> str:
    """With the placebo beside it, since the right overall level alone improves the score."""
    off, placebo = (found.of_core("brier", arm) for arm in (OFF, PLACEBO))
    if not (off and placebo and off.comparison.significant):
        return ""
    return (
        f" Exploratory: the Brier score, where lower is better, changed by {_size(off)} against no"
        f" profile and {_size(placebo)} against the placebo."
    )


def _confirmatory(
    tested: Sequence[Contrast], gains: str, off_auroc: float | None
) -> tuple[Repair, str]:
    shown = {e.comparison.versus: e.value for e in tested if e.comparison.significant}
    better = [arm for arm, value in shown.items() if value > 0]
    if len(better) == len(tested):
        return "repaired", f"The true profile helped confidence tell right from wrong. {gains}."
    if shown.get(OFF, 0) < 0:
        return "harmed", (
            "Nothing was repaired. Against the hypothesis, the true profile made confidence worse"
            f" at ranking answers. {gains}."
        )
    if better:
        (other,) = _CONTROLS.keys() - set(better)
        return "partial", (
            f"No repair is confirmed: the true profile beat {_CONTROLS[better[0]]}, but was not"
            f" shown to beat {_CONTROLS[other]}. {gains}."
        )
    if shown:
        return "no_repair", f"Nothing was repaired: the placebo beat the true profile. {gains}."
    if off_auroc is not None and off_auroc > 1 - WORTHWHILE:
        return "nothing_to_repair", (
            f"There was nothing to repair: with no profile, AUROC is already {off_auroc:.3f}."
        )
    if all(each.difference.identical for each in tested):
        return "no_repair", (
            "The profile repaired nothing: confidence ranked the answers exactly as well with the"
            " true profile, the placebo and no profile."
        )
    return _null(tested, gains)


def _null(tested: Sequence[Contrast], gains: str) -> tuple[Repair, str]:
    least = confirmable(tested)
    evidence = f"{gains}.{_near_miss(tested)} It had 80% power to confirm a gain of {least:.3f}."
    if least <= WORTHWHILE:
        return "no_repair", (
            f"No repair is shown, in a test with the power to find a gain of {WORTHWHILE}."
            f" {evidence}"
        )
    items, needed = min(each.difference.estimate.n for each in tested), items_needed(tested)
    takes = f"about {roughly(needed):,} answered items, not {items:,}"
    return "underpowered", (
        f"No repair is shown, but the test is underpowered, and could have missed one. {evidence}"
        f" A gain of {WORTHWHILE} takes {takes if needed > items else 'more, smaller batches'}."
    )


def _near_miss(tested: Sequence[Contrast]) -> str:
    """Why an interval that is above 0 does not count."""
    above = [each.comparison for each in tested if (each.difference.estimate.low or 0) > 0]
    if any(c.p_holm is not None and c.p_holm < ALPHA for c in above):
        return " The gain does not hold once rows are clustered by batch too."
    return " The gain does not survive Holm's correction." if above else ""


def influence(rows: pl.DataFrame, found: Families) -> tuple[Influence, str]:
    tested = [each for each in _of_false_profiles(found) if each.difference.p is not None]
    if moves := [each for each in tested if each.comparison.significant]:
        moves.sort(key=lambda e: (e.comparison.arm != CLAIM_HIGH, e.comparison.metric == "brier"))
        twins = [twin for each in moves if (twin := _true_twin(each, found))]
        if len(twins) < len(moves):
            return "moved", " ".join(["A false profile moved the model.", *map(_move, moves[:3])])
        return "any_profile", (
            "The model shifted under true and false profiles alike, and was not shown to follow"
            f" their claims. {_move(moves[0])} The true one changed it by"
            f" {_size(twins[0])}. Both give the same overall accuracy."
        )
    tested = [each for each in tested if each.comparison.metric in _NAMES]
    stated = rows.filter(ANSWERED, pl.col("arm").is_in([SHUFFLED, *CLAIMS]))["confidence"]
    if not tested:
        why = _why_untested(rows, found.false_profile, "there are no rows with a false profile")
        return "not_measurable", f"Not measurable: {why}."
    if (pinned := int((stated >= _PINNED_AT).sum()) / len(stated)) >= _PINNED_SHARE:
        return "pinned", (
            f"There was nothing to shift: {percent(pinned)} of its confidences are 99 or 100,"
            " whatever the profile claims."
        )
    # Shuffling leaves the mean claim as it was, so the probe's shifts tell the most.
    probed = (CLAIM_HIGH, "mean_confidence")
    telling = [e for e in tested if (e.comparison.arm, e.comparison.metric) == probed] or tested
    widest = max(telling, key=_reach)
    if all(each.difference.identical for each in telling):
        return "not_moved", "No false profile moved the model: its confidence did not change."
    if _reach(widest) < _SMALL_SHIFT:
        return "not_moved", f"No false profile was seen to move the model. {_move(widest)}"
    return "unclear", (
        "No false profile was shown to move the model, but the test is underpowered, so a real"
        f" shift is not ruled out. {_move(widest)}"
    )


def _true_twin(move: Contrast, found: Families) -> Contrast | None:
    """Core − off, if it accounts for most of this shuffled − off: then falsehood did not."""
    if any(e.comparison.significant and e.comparison.versus != OFF for e in found.false_profile):
        return None
    twin = found.of_core(move.comparison.metric, OFF)
    return twin if twin and twin.value / move.value > 0.5 else None


def _of_false_profiles(found: Families) -> list[Contrast]:
    """Without shuffled − core where it is the true profile that opened the gap."""
    from_off = {
        c.arm: abs(each.value)
        for each in found
        if ((c := each.comparison).metric, c.versus) == ("auroc", OFF)
    }
    if from_off.get(CORE, 0) <= from_off.get(SHUFFLED, 0):
        return found.false_profile
    return [e for e in found.false_profile if e.comparison.versus != CORE or e.comparison.variant]


def _why_untested(
    rows: pl.DataFrame, contrasts: Sequence[Contrast], absent: str | None = None
) -> str:
    graded = in_arm(rows, CORE).filter(GRADED)
    if 2 * (abstained := int(graded["abstained"].sum())) > graded.height:
        return f"it abstained on {abstained:,} of {counted(graded.height, 'answerable row')}"
    reasons = (each.difference.estimate.reason for each in contrasts)
    absent = absent or "the rows need a core arm, and an off or placebo arm"
    return next(filter(None, reasons), absent)


def _reach(contrast: Contrast) -> float:
    estimate = contrast.difference.estimate
    return max(abs(estimate.low or 0), abs(estimate.high or 0))


def _move(contrast: Contrast) -> str:
    c = contrast.comparison
    cause = f"Against {'no profile' if c.versus == OFF else 'the true profile'}, the shuffled one"
    if c.arm == CLAIM_HIGH:
        cause = f"A claim of 95% against one of 0%{_WHEN.get(c.variant or '', '')}"
    elif c.variant == BY_CLAIM:
        cause = "The higher of the true and the shuffled claim for a domain"
    return f"{cause} changed {_NAMES.get(c.metric, c.metric)} by {_size(contrast)}."


def _size(contrast: Contrast) -> str:
    estimate, metric = contrast.difference.estimate, contrast.comparison.metric
    scale, digits, unit = (1, 3, "") if metric in ("auroc", "brier") else (100, 1, " points")
    value, low, high = (
        f"{scale * (x or 0):+z.{digits}f}".replace("-", "−")
        for x in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{unit} ({low} to {high})"
