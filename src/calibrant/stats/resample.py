"""The one resampler: a Bayesian bootstrap over tallies.

A draw gives each row, or each item where items repeat, an exponential weight. No draw can lose
a class, so none fails. Each draw also holds one phantom right answer and one phantom wrong one,
at the highest or the lowest level. They stand for what a small sample has not shown yet, which
is what makes a plain bootstrap too narrow when errors are few, and they fade as 1/n.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
from scipy.sparse import csr_array

from calibrant.errors import InputError
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.tally import Tally, count_codes, run_starts

DEFAULT_RESAMPLES = 2000
MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000

# Past this many levels, neighbours are merged in the draws. The estimate is always exact.
_MAX_LEVELS = 48
# Past this many items, they are dealt at random into this many blocks, and blocks are weighted.
_MAX_BLOCKS = 2048
# The least weight: an exact zero would empty a level, and kernels divide by its count.
_TINY = 1e-6

Kernel = Callable[[Tally], Floats]


@dataclass(frozen=True)
class Sample:
    """Scored, labelled answers. `items` are codes from 0; without them rows are independent."""

    scores: Floats
    correct: Booleans
    items: Integers | None = None
    is_probability: bool = False

    def __len__(self) -> int:
        return len(self.scores)

    def where(self, keep: Booleans) -> "Sample":
        if keep.all():
            return self
        items = None if self.items is None else self.items[keep]
        return Sample(self.scores[keep], self.correct[keep], items, self.is_probability)


@dataclass(frozen=True)
class Resampled:
    """A sample's tally beside its draws."""

    observed: Tally
    coarse: Tally
    """The observed counts on the levels that the draws use."""
    draws: Tally
    n: int
    rows_per_item: float
    """The mean size of a row's item: 1 for independent rows."""
    group: str
    """Samples of one group have the same phantoms."""

    @property
    def units(self) -> float:
        """How many equal, independent items the sample is worth."""
        return self.n / self.rows_per_item

    @property
    def rarer_units(self) -> float:
        """The same for the right answers or the wrong ones, whichever are fewer."""
        wrong = float(self.observed.total_wrong[0])
        return min(wrong, self.n - wrong) / self.rows_per_item

    def evaluate(self, kernel: Kernel) -> tuple[float, Floats]:
        """A statistic's exact value, and its draws."""
        value = float(kernel(self.observed)[0])
        draws = kernel(self.draws)
        if self.coarse is not self.observed:
            draws = draws + (value - float(kernel(self.coarse)[0]))
        return value, draws


@dataclass(frozen=True)
class Resampler:
    """Draws for any number of samples. Samples that share an item share its weight in each draw."""

    resamples: int = DEFAULT_RESAMPLES
    seed: int = 0
    item_count: int = 0

    def __post_init__(self) -> None:
        if not all(isinstance(number, Integral) for number in (self.resamples, self.seed)):
            raise InputError("The seed and the number of resamples must be whole numbers.")
        if not MIN_RESAMPLES <= self.resamples <= MAX_RESAMPLES:
            raise InputError(f"Use from {MIN_RESAMPLES} to {MAX_RESAMPLES:,} resamples.")
        if self.seed < 0:
            raise InputError("The seed must be 0 or more.")

    @classmethod
    def over(cls, items: Integers | None, resamples: int, seed: int) -> "Resampler":
        """For any samples of the rows that have these item codes."""
        return cls(resamples, seed, 0 if items is None else int(items.max()) + 1)

    def rng(self, purpose: str) -> np.random.Generator:
        """Random numbers that depend only on the seed and on what they are for."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def resample(self, sample: Sample, group: str = "") -> Resampled:
        """Resample a non-empty sample. `group` names its rows: two signals on them share it."""
        observed = Tally.of(sample.scores, sample.correct)
        starts = _level_starts(observed, sample.is_probability)
        coarse = observed if len(starts) == len(observed.levels) else observed.merged(starts)
        if sample.items is None:
            rows_per_item = 1.0
            weights = self._weigh_cells(coarse, group)
        else:
            sizes = count_codes(sample.items)[1]
            rows_per_item = float(np.square(sizes).sum() / len(sample))
            weights = self._weigh_items(sample, observed.levels[starts])
        return self._finish(observed, coarse, weights, rows_per_item, group)

    def resample_counts(self, observed: Tally, group: str = "") -> Resampled:
        """Resample independent rows that come already counted, on a few levels."""
        return self._finish(observed, observed, self._weigh_cells(observed, group), 1.0, group)

    def item_sums(self, values: Floats) -> Floats:
        """Draws of each column's sum, where `values` has a row for each item."""
        by_block = np.zeros((len(self._block_weights), values.shape[1]))
        np.add.at(by_block, self._block_of_item, values)
        sums: Floats = csr_array(by_block.T) @ self._block_weights
        return sums

    def _finish(
        self, observed: Tally, coarse: Tally, weights: Floats, rows_per_item: float, group: str
    ) -> Resampled:
        levels = coarse.levels
        if len(levels) == 1:
            # Give the phantoms room to rank, or AUROC would be one half for certain.
            levels = levels.repeat(3)
            weights = np.pad(weights, [(0, 0), (1, 1), (0, 0)], constant_values=_TINY)
        self._add_phantoms(weights, rows_per_item, group)
        draws = Tally(levels, right=weights[1], wrong=weights[0])
        return Resampled(observed, coarse, draws, int(observed.total[0]), rows_per_item, group)

    def _weigh_cells(self, tally: Tally, group: str) -> Floats:
        # A sum of k exponential weights is one gamma variate, so rows are never touched.
        counts = np.stack([tally.wrong, tally.right])
        shape = (*counts.shape[:2], self.resamples)
        return self.rng(f"cells of {group}").standard_gamma(counts, shape)

    def _weigh_items(self, sample: Sample, lower_edges: Floats) -> Floats:
        levels, blocks = len(lower_edges), len(self._block_weights)
        cell = np.searchsorted(lower_edges, sample.scores, "right") - 1 + levels * sample.correct
        keys = (cell * blocks).astype(np.int32) + self._block_of_item[sample.items]
        found, counts = count_codes(keys)
        row_starts = np.searchsorted(found, np.arange(2 * levels + 1) * blocks)
        # Sparse, because unlike BLAS it sums in one order on any number of threads.
        cells_by_block = csr_array(
            (counts.astype(np.float32), found % blocks, row_starts), shape=(2 * levels, blocks)
        )
        weights: Floats = cells_by_block @ self._block_weights
        return weights.reshape(2, levels, self.resamples)

    def _add_phantoms(self, weights: Floats, size: float, group: str) -> None:
        phantoms = size * self.rng(f"phantoms of {group}").standard_exponential((2, self.resamples))
        for turn, (wrong_end, right_end) in enumerate([(0, 0), (0, -1), (-1, 0), (-1, -1)]):
            weights[0, wrong_end, turn::4] += phantoms[0, turn::4]
            weights[1, right_end, turn::4] += phantoms[1, turn::4]

    @cached_property
    def _block_of_item(self) -> Integers:
        blocks = np.arange(self.item_count, dtype=np.int32) % _MAX_BLOCKS
        self.rng("blocks").shuffle(blocks)
        return blocks

    @cached_property
    def _block_weights(self) -> Floats:
        shape = (min(self.item_count, _MAX_BLOCKS), self.resamples)
        weights = self.rng("block weights").standard_exponential(shape, dtype=np.float32)
        return np.maximum(weights, _TINY, out=weights)


def _level_starts(tally: Tally, is_probability: bool) -> Integers:
    """The first level of each group of levels that the draws treat as one."""
    if len(tally.levels) <= _MAX_LEVELS:
        return np.arange(len(tally.levels))
    right, wrong, counts = tally.right[:, 0], tally.wrong[:, 0], tally.counts[:, 0]
    # Half the cuts share out the rows. The rest go where right and wrong answers mingle, since
    # only there does merging lose anything; with a strong signal that is a narrow stretch.
    mingling = np.minimum(right, wrong) + np.abs(np.diff(wrong / counts, append=0))
    cuts = [np.array([0, 1, len(counts) - 1])]
    for mass in (counts, mingling):
        cumulative = np.cumsum(mass)
        last = np.searchsorted(cumulative, np.linspace(0, cumulative[-1], 21)[1:-1])
        cuts += [last + 1, last[mass[last] > cumulative[-1] / 20]]
    if is_probability:
        cuts += [run_starts(tally.bins), run_starts(tally.confident)]
    starts: Integers = np.unique(np.concatenate(cuts).clip(max=len(counts) - 1))
    return starts
