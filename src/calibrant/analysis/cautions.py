"""Findings about a model's signal that its figures alone would not make plain."""

from collections.abc import Iterator, Sequence

from calibrant.analysis.contrasts import Contrast
from calibrant.analysis.measure import Measured
from calibrant.results import wording
from calibrant.results.result import Finding, Measurement
from calibrant.results.wording import counted, percent
from calibrant.stats.resample import Resampled


def signal_cautions(
    measured: Measured, resampled: Resampled | None, figures: Sequence[Measurement]
) -> Iterator[Finding]:
    if resampled is None:
        return
    model, name = measured.group.model, measured.signal.name if measured.signal else None
    if excluded := measured.group.frame.height - resampled.n:
        bounds = " and ".join(_bounds(m) for m in figures if m.variant == "excluded_bounds")
        text = (
            f"{excluded:,} of {counted(measured.group.frame.height, 'row')} had no "
            f"{f'{name} or no label' if name else 'label'}. With them, {bounds}."
        )
        yield Finding(model=model, code="excluded_rows", text=text)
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
        text = f"Every {name} is {wording.threshold(levels[0])}, so it cannot rank answers."
        yield Finding(model=model, code="constant_signal", text=text)
    elif auroc.high is not None and auroc.high < 0.5:
        text = (
            f"{name} is higher on wrong answers (AUROC {auroc}). "
            "If lower is meant to be better, as with an entropy, negate the column."
        )
        yield Finding(model=model, code="inverted_signal", text=text)


def unmatched_items(contrast: Contrast) -> Finding:
    shared = contrast.differences["accuracy"].estimate.n
    text = (
        f"Compared with {contrast.versus} on {counted(shared, 'shared item')}; "
        f"{contrast.unmatched:,} unmatched, on one side only, left out."
    )
    return Finding(model=contrast.left.group.model, code="unmatched_items", text=text)


def unpaired_models(family: Sequence[Contrast]) -> Iterator[Finding]:
    for contrast in family:
        if not contrast.paired and contrast.differences["accuracy"].estimate.value is not None:
            text = (
                f"Shares no item id with {contrast.versus}, so their difference is unpaired and "
                "may reflect different questions."
            )
            yield Finding(model=contrast.left.group.model, code="no_shared_items", text=text)


def _bounds(bound: Measurement) -> str:
    assert bound.low is not None
    assert bound.high is not None
    if bound.metric == "accuracy":
        return f"accuracy could be {percent(bound.low, 1)} to {percent(bound.high, 1)}"
    return f"AUROC could be {bound.low:.3f} to {bound.high:.3f}"
