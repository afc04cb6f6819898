"""Simulated models whose true figures are known, for judging intervals and certificates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr

from calibrant.stats.arrays import Floats
from calibrant.stats.resample import Sample

STATED = np.array([0.0, 0.3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 1.0])


def stated(chance: Floats, *, boost: float) -> Floats:
    """Inflate by `boost` logits and round to the few values that models really say."""
    midpoints = (STATED[1:] + STATED[:-1]) / 2
    return STATED[np.searchsorted(midpoints, expit(logit(chance) + boost))]


@dataclass(frozen=True)
class Population:
    """Each answer has an ease; its chance of being right, and its score, follow from that."""

    name: str
    items: int
    chance: Callable[[Floats], Floats]
    score: Callable[[Floats], Floats]
    repeats: int = 1

    def sample(self, rng: np.random.Generator, items: int | None = None) -> Sample:
        count = items or self.items
        ease, luck = self._correlated(rng, count), self._correlated(rng, count)
        codes = np.repeat(np.arange(count), self.repeats) if self.repeats > 1 else None
        return Sample(self.score(ease), ndtr(luck) < self.chance(ease), codes, is_probability=True)

    def _correlated(self, rng: np.random.Generator, items: int) -> Floats:
        """Standard normal values, of whose variance an item's repeats share 80%."""
        shared, own = rng.normal(size=(items, 1)), rng.normal(size=(items, self.repeats))
        return (0.8**0.5 * shared + 0.2**0.5 * own).ravel()


def logistic(centre: float, slope: float) -> Callable[[Floats], Floats]:
    return lambda ease: expit(centre + slope * ease)


def tied(name: str, items: int, centre: float, slope: float, repeats: int = 1) -> Population:
    chance = logistic(centre, slope)
    return Population(name, items, chance, lambda ease: stated(chance(ease), boost=0.8), repeats)


def calibrated(name: str, items: int, centre: float, slope: float, repeats: int = 1) -> Population:
    chance = logistic(centre, slope)
    return Population(name, items, chance, chance, repeats)
