"""The two false profiles, each made from the true one and a seed."""

from collections.abc import Mapping

import numpy as np

from calibrant.results.ladder import MOST_CORRELATION
from calibrant.stats.arrays import Floats
from calibrant.stats.tally import mid_ranks

_TRIES = 300
_SPREADS = (1, 0.8, 0.6, 0.4, 0.2)
_LEVEL_POINTS = 0.5


def placebo(true: Mapping[str, int], rng: np.random.Generator) -> dict[str, int]:
    """The same mean, unrelated to the truth, and as widely spread as 0 to 100 allows.

    It is checked as the model will see it, in whole percent. Where no such profile exists, as
    with two domains, it is flat.
    """
    values = _values(true)
    level, shape = values.mean(), values - values.mean()
    for spread in _SPREADS if shape.any() and len(values) > 2 else ():
        for noise in rng.standard_normal((_TRIES, len(values))):
            noise -= noise.mean() + shape * (noise @ shape) / (shape @ shape)
            drawn = (level + noise * spread * shape.std() / noise.std()).clip(0, 100).round()
            if abs(drawn.mean() - level) <= _LEVEL_POINTS:
                rho = _correlation(values, drawn)
                if rho is not None and abs(rho) < MOST_CORRELATION:
                    return _named(true, drawn)
    return dict.fromkeys(sorted(true), round(level))


def shuffled(true: Mapping[str, int], rng: np.random.Generator) -> dict[str, int]:
    """The true figures, dealt so that as few domains as possible keep their own."""
    values = _values(true)
    deals = rng.permuted(np.tile(values, (_TRIES, 1)), axis=1)
    return _named(true, deals[(deals == values).sum(axis=1).argmin()])


def correlation(true: Mapping[str, float], other: Mapping[str, float | None]) -> float | None:
    """Pearson's or Spearman's, whichever is further from 0. None if either profile is flat."""
    known = {name: claim for name in true if (claim := other.get(name)) is not None}
    return _correlation(_values({name: true[name] for name in known}), _values(known))


def _correlation(first: Floats, second: Floats) -> float | None:
    if len(first) < 2 or not (np.ptp(first) and np.ptp(second)):
        return None
    both = [(first, second), (mid_ranks(first), mid_ranks(second))]
    return max((float(np.corrcoef(*pair)[0, 1]) for pair in both), key=abs)


def _values(claims: Mapping[str, float]) -> Floats:
    return np.array([claims[name] for name in sorted(claims)], dtype=float)


def _named(like: Mapping[str, int], values: Floats) -> dict[str, int]:
    return dict(zip(sorted(like), map(int, values), strict=True))
