"""The contrast selectivity ratio (CSR), and the changes that it is made of."""

from dataclasses import dataclass, replace

import numpy as np

from calibrant.stats.arrays import Floats
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import percentile, tail_for
from calibrant.stats.resample import Resampler

FLOOR = 0.01
_PHANTOM = 0.25


@dataclass(frozen=True)
class Selectivity:
    """The lists are by family: format, semantic, attribute."""

    changes: list[Estimate]
    effects: list[Estimate]
    csr: Estimate
    above_one: Estimate


def csr(format_: Floats, semantic: Floats, attribute: Floats) -> Floats:
    return attribute / np.maximum(np.maximum(format_, semantic), FLOOR)


def selectivity(
    pairs: Floats, absolute: Floats, signed: Floats, resamples: int, seed: int
) -> Selectivity:
    """Each array has a row for each item and a column for each family: how many edits were
    scored, and the sums of their changes. An item's edits share its weight in every draw."""
    resampler = Resampler(resamples, seed, len(pairs))
    counts, units = pairs.sum(axis=0), np.count_nonzero(pairs, axis=0)
    sums = resampler.item_sums(np.hstack([pairs, absolute, signed]))
    drawn_pairs, drawn_absolute, drawn_signed = np.split(sums, 3)
    # Phantom items that rise, fall and stay keep a change of exactly 0 or 1 from looking certain.
    size = (counts / np.maximum(units, 1))[:, None]
    rng = resampler.rng("phantom edits")
    rise, fall, stay = (
        size * rng.standard_gamma(share * _PHANTOM, (3, resamples)) for share in (1, 1, 2)
    )
    total = np.maximum(drawn_pairs + rise + fall + stay, np.finfo(float).tiny)
    changes = (drawn_absolute + rise + fall) / total
    effects = (drawn_signed + rise - fall) / total
    observed = absolute.sum(axis=0) / np.maximum(counts, 1)

    def by_family(values: Floats, draws: Floats) -> list[Estimate]:
        return [_estimate(*each) for each in zip(values, draws, units, strict=True)]

    ratios, least = csr(*changes), int(units.min())
    ratio = _estimate(float(csr(*observed)), ratios, least)
    if ratio.value is not None:
        ratio = replace(ratio, high=max(_upper_end(changes, least), ratio.value))
    share = None if ratio.value is None else float(np.mean(ratios > 1))
    return Selectivity(
        changes=by_family(observed, changes),
        effects=by_family(signed.sum(axis=0) / np.maximum(counts, 1), effects),
        csr=ratio,
        above_one=Estimate(value=share, n=least, reason=ratio.reason),
    )


def _upper_end(changes: Floats, units: int) -> float:
    """The larger of two like changes is biased upwards, so the draws of CSR run low. Each
    denominator therefore gives its own bound, at half the tail, and the lesser stands."""
    ratios = changes[2] / np.maximum(changes[:2], FLOOR)
    return float(np.quantile(ratios, 1 - tail_for(units) / 2, axis=1).min())


def _estimate(value: float, draws: Floats, units: int) -> Estimate:
    if not units:
        return Estimate(value=None, n=0, reason="a family of edits has no scored pair")
    low, high = percentile(draws, units)
    value = float(value)
    return Estimate(value=value, low=min(low, value), high=max(high, value), n=int(units))
