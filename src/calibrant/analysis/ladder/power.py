"""How large a gain in AUROC a ladder could have found, and how many items a smaller one takes."""

from collections.abc import Iterator, Sequence

from scipy.special import stdtrit

from calibrant.analysis.ladder.arms import measurement
from calibrant.analysis.ladder.contrasts import ALPHA, Contrast
from calibrant.results.ladder import CORE, WORTHWHILE
from calibrant.results.result import Measurement
from calibrant.stats.clustered import Difference
from calibrant.stats.estimate import Estimate

DETECTABLE = 2.8
"""The paper's figure: standard errors at which one uncorrected contrast has about 80% power."""

# A repair needs both contrasts, so each gets 90% power for the two to have 80%. One of them must
# also pass Holm's first step, at half the level, which is the harder where batches are few.
_LEVELS_AND_POWERS = ((ALPHA, 0.9), (ALPHA / 2, 0.8))
_FREEDOM_OF_A_FULL_LADDER = 40


def confirmable(primary: Sequence[Contrast]) -> float:
    """The gain at which the whole rule for a repair has 80% power."""
    return max(_found(each.difference, each.difference.freedom) for each in primary)


def items_needed(primary: Sequence[Contrast]) -> int:
    """For that to be a worthwhile gain, in a ladder that has more batches as it has more items."""
    sizes = (
        d.estimate.n * (_found(d, max(d.freedom, _FREEDOM_OF_A_FULL_LADDER)) / WORTHWHILE) ** 2
        for d in (each.difference for each in primary)
    )
    return round(max(sizes))


def smallest_effects(primary: Sequence[Contrast], model: str) -> Iterator[Measurement]:
    """For each confirmatory contrast, and for the subject by the wider of the two."""
    known = []
    for each in primary:
        error, seen = each.difference.error, each.difference.estimate
        size = Estimate(value=error and DETECTABLE * error, n=seen.n, reason=seen.reason)
        versus = each.comparison.versus
        yield measurement(size, model, "smallest_detectable_effect", CORE, versus=versus)
        known.append(size)
    if known:
        widest = max(known, key=lambda size: size.value or float("inf"))
        yield measurement(widest, model, "smallest_detectable_effect", None)
        both = widest.value and confirmable(primary)
        size = Estimate(value=both, n=widest.n, reason=widest.reason)
        yield measurement(size, model, "smallest_confirmable_effect", None)


def _found(difference: Difference, freedom: float) -> float:
    errors = max(
        float(stdtrit(freedom, 1 - level / 2) + stdtrit(freedom, power))
        for level, power in _LEVELS_AND_POWERS
    )
    return errors * (difference.two_way_error or difference.error or 0)
