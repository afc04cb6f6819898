"""What a reader should know about the figures: rankings that disagree, and their limits."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from calibrant.analysis.metacognition.cells import Cell
from calibrant.analysis.metacognition.comparisons import families
from calibrant.results.result import Finding, slice_name
from calibrant.results.wording import counted
from calibrant.stats.arrays import Floats
from calibrant.stats.intervals import TAIL

_RANKED = {"accuracy": "accuracy", "auroc": "AUROC₂", "meta_i": "meta-I₂ᵣ", "m_ratio": "M-ratio"}
_LOST_TO_BINS = 0.02
_MOVED_BY_THIN_EDGES = 0.2

_DESIGNS = {
    "open": "These are not two-choice questions, so there is no meta-d′ or M-ratio; meta-I₂ᵣ "
    "measures efficiency. --median-split gives the older figures, for replication.",
    "median_split": "The median split takes d′ and meta-d′ from one table, so its M-ratio sits "
    "near 1 whatever the signal is worth. It is for replication: compare models by meta-I₂ᵣ.",
}


def designs(cells: Sequence[Cell]) -> Iterator[Finding]:
    """Said once where it holds for every model, and otherwise of each that it holds for."""
    for kind, text in _DESIGNS.items():
        code = "open_questions" if kind == "open" else kind
        found = [cell for cell in cells if cell.plan.design == kind]
        if len(found) == len(cells):
            yield Finding(model=None, code=code, text=text)
        else:
            for cell in found:
                yield Finding(model=cell.group.model, code=code, text=f"{_subject(cell)}: {text}")


def rankings(leading: Sequence[Cell]) -> Iterator[Finding]:
    """Where the models' order depends on the metric, the leaders and the starkest reversal."""
    for family in families(leading, lambda cell: slice_name(cell.group.slice)):
        two_choice = all(cell.plan.design == "two_choice" for cell in family)
        metrics = [metric for metric in _RANKED if metric != "m_ratio" or two_choice]
        gaps = {metric: _standard_gaps(family, metric) for metric in metrics}
        reversals = {(a, b): np.minimum(gaps[a], -gaps[b]) for a, b in combinations(metrics, 2)}
        (first, second), starkest = max(reversals.items(), key=lambda item: item[1].max())
        if starkest.max() <= 0:
            continue
        ahead, behind = (family[at].group.model for at in divmod(starkest.argmax(), len(family)))
        tests = len(reversals) * len(family) * (len(family) - 1) / 2
        clear = starkest.max() > ndtri(1 - TAIL / tests)
        leaders = "; ".join(
            f"by {_RANKED[metric]}, {family[gap.sum(axis=1).argmax()].group.model}"
            for metric, gap in ((m, np.sign(gaps[m])) for m in metrics)
            if gap.any()
        )
        text = (
            f"The rankings disagree for {_subject(family[0])}. Leading: {leaders}. {ahead} "
            f"beats {behind} on {_RANKED[first]} but trails it on {_RANKED[second]}, "
            f"{'both beyond noise' if clear else 'though that may be noise'}."
        )
        yield Finding(model=None, code="rankings_disagree", text=text)


def _standard_gaps(family: Sequence[Cell], metric: str) -> Floats:
    """Each model less each other, in unpaired standard errors; 0 where either has no interval."""
    figures = [cell.figures[metric].estimate for cell in family]
    value, low, high = np.array([(f.value, f.low, f.high) for f in figures], dtype=float).T
    error = (high - low) / (2 * ndtri(1 - TAIL))
    gaps: Floats = (value[:, None] - value) / np.hypot(error[:, None], error).clip(min=1e-9)
    return np.nan_to_num(gaps)


def _subject(cell: Cell) -> str:
    name, where = cell.plan.signal.name, slice_name(cell.group.slice)
    return f"{name} in {where}" if where else name


def cautions(cell: Cell) -> Iterator[Finding]:
    subject, finding = _subject(cell), partial(Finding, model=cell.group.model)
    missing = {m: d.estimate.reason for m, d in cell.figures.items() if d.estimate.value is None}
    missing.pop("inner_d_a", None)  # it serves only the comparison of temperatures
    if missing:
        reasons = "; ".join(dict.fromkeys(map(str, missing.values())))
        yield finding(
            code="not_estimable", text=f"No {', '.join(missing)} for {subject}: {reasons}."
        )
    if failed := cell.profile.failed_resamples:
        text = (
            f"{counted(failed, 'resample')} of meta-d′ for {subject} had no fit. They count as "
            "lying beyond both ends of its intervals."
        )
        yield finding(code="failed_resamples", text=text)
    d_a, inner = (cell.figures[name].estimate.value for name in ("d_a", "inner_d_a"))
    if d_a is not None and inner is not None and abs(d_a - inner) > _MOVED_BY_THIN_EDGES:
        text = (
            f"d_a for {subject} is {d_a:.2f}, but {inner:.2f} without the edges that have almost "
            "no right or no wrong answers on one side."
        )
        yield finding(code="thin_edges", text=text)
    auroc = cell.figures["auroc"].estimate
    if auroc.high is not None and auroc.high < 0.5:
        text = (
            f"{subject} is higher on wrong answers (AUROC₂ {auroc}), and meta-I₂ᵣ is blind to "
            "direction. If lower is meant to be better, negate the column."
        )
        yield finding(code="inverted_signal", text=text)


def about_headline(cell: Cell) -> Iterator[Finding]:
    """What holds for a model's slices too, and so is said once."""
    name, finding = _subject(cell), partial(Finding, model=cell.group.model)
    auroc = cell.figures["auroc"].estimate
    for m in cell.estimates:
        if (m.metric, m.variant) == ("auroc", "excluded_bounds"):
            text = (
                f"{m.n - auroc.n:,} of {counted(m.n, 'row')} had no label or no {name}. With them, "
                f"AUROC₂ could be {m.low:.3f} to {m.high:.3f}."
            )
            yield finding(code="excluded_rows", text=text)
        if m.variant == "unbinned" and (m.value or 0) - (auroc.value or 0) > _LOST_TO_BINS:
            text = (
                f"{name} makes {counted(len(cell.plan.bins), 'bin')}, which hide some of what it "
                f"knows: AUROC is {auroc.value:.3f} on the bins and {m.value:.3f} without them."
            )
            yield finding(code="coarse_bins", text=text)
    used = cell.figures["accuracy"].estimate.n
    if cell.plan.design == "two_choice" and (left := used - cell.figures["d_prime"].estimate.n):
        text = f"d′ and meta-d′ leave out {counted(left, 'row')} whose answer is neither choice."
        yield finding(code="neither_choice", text=text)
    if cell.rows_per_item > 1:
        text = (
            f"Items repeat: {used:,} rows with {name} weigh as about "
            f"{counted(round(used / cell.rows_per_item), 'item')}. Intervals resample items."
        )
        yield finding(code="repeated_items", text=text)
