"""Findings about a model's signal that its figures alone would not make plain."""

from collections.abc import Iterator, Sequence

from calibrant.analysis.contrasts import Contrast
from calibrant.analysis.measure import Measured
from calibrant.results.result import Finding, Measurement
from calibrant.results.wording import counted, first_few, percent
from calibrant.stats.resample import Resampled


def signal_cautions(
    measured: Measured, resampled: Resampled | None, figures: Sequence[Measurement]
) -> Iterator[Finding]:
    if resampled is None:
        return
    model, name = measured.group.model, measured.signal_name
    if excluded := measured.group.frame.height - resampled.n:
        bounds = _bounds(figures, "excluded_bounds")
        text = (
            f"{excluded:,} of {counted(measured.group.frame.height, 'row')} had no "
            f"{f'{name} or no label' if name else 'label'}. With them, {bounds}."
        )
        yield Finding(model=model, code="excluded_rows", text=text)
    if doubtful := int(measured.group.doubtful[measured.group.usable(measured.signal)].sum()):
        text = (
            f"The grader was unsure of {doubtful:,} of {counted(resampled.n, 'label')}"
            f"{f' with {name}' if name else ''}. Graded otherwise, "
            f"{_bounds(figures, 'doubtful_bounds')}. `calibrant grade --judge MODEL` settles them."
        )
        yield Finding(model=model, code="doubtful_labels", text=text)
    if resampled.rows_per_item > 1:
        text = (
            f"Items repeat: {resampled.n:,} rows{f' with {name}' if name else ''} weigh as about "
            f"{counted(round(resampled.units), 'item')}. Intervals resample items, and the "
            "certificate uses one row of each."
        )
        yield Finding(model=model, code="repeated_items", text=text)
    if name is None:
        return
    levels, auroc = resampled.observed.levels, measured.figures["auroc"].estimate
    if len(levels) == 1 and resampled.n > 1:
        text = f"Every {name} is {levels[0]:g}, so it cannot rank answers."
        yield Finding(model=model, code="constant_signal", text=text)
    elif auroc.high is not None and auroc.high < 0.5:
        text = (
            f"{name} is higher on wrong answers (AUROC {auroc}). "
            "If lower is meant to be better, as with an entropy, negate the column."
        )
        yield Finding(model=model, code="inverted_signal", text=text)


def pairing(family: Sequence[Contrast], *, expected: bool) -> Iterator[Finding]:
    """What a family of contrasts left out, and where items that were `expected` to pair did not."""
    if partial := [contrast for contrast in family if contrast.unmatched]:
        listed = first_few([f"{c.unmatched:,} unmatched for {c.name}" for c in partial], "; ")
        text = f"Differences use only the items that both sides have: {listed}."
        yield Finding(model=_owner(partial), code="unmatched_items", text=text)
    if expected and (unpaired := [c for c in family if c.defined and not c.paired]):
        listed = first_few([contrast.name for contrast in unpaired], "; ")
        text = f"No item ids are shared, so these differences may reflect the questions: {listed}."
        yield Finding(model=_owner(unpaired), code="no_shared_items", text=text)


def _owner(contrasts: Sequence[Contrast]) -> str | None:
    models = {contrast.left.group.model for contrast in contrasts}
    return models.pop() if len(models) == 1 else None


def _bounds(figures: Sequence[Measurement], variant: str) -> str:
    said = []
    for bound in figures:
        if bound.variant != variant or bound.low is None or bound.high is None:
            continue
        if bound.metric == "accuracy":
            said.append(f"accuracy could be {percent(bound.low, 1)} to {percent(bound.high, 1)}")
        elif bound.metric == "auroc":
            said.append(f"AUROC could be {bound.low:.3f} to {bound.high:.3f}")
    return " and ".join(said)
