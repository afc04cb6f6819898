"""The best panel of a given size or cost: chosen on half of the items, judged on the rest.

A panel here is a lead, whose answers are used, and mates that check them. It ranks the lead's
answers by agreement, with the lead's own signal breaking ties, and the lowest AURC wins. AUROC
would not do, since it is easiest to raise by choosing a lead that is often wrong.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from calibrant.analysis.agreement import PANEL
from calibrant.analysis.groups import Group
from calibrant.analysis.measure import Measured, measure, resample
from calibrant.analysis.panel.errors import Ballots
from calibrant.errors import InputError
from calibrant.results.panel import BestPanel, Outcome
from calibrant.results.result import Measurement
from calibrant.stats import kernels
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.metrics import METRICS, difference
from calibrant.stats.resample import Resampler, Sample
from calibrant.stats.tally import Tally
from calibrant.tables.answers import Signal

DEFAULT_SIZE = 3
MAX_SIZE = 9
FEWEST_ITEMS = 60

_LEADS = 8
_TIE_LEVELS = 16
_JUDGED = [METRICS[name] for name in ("accuracy", "auroc", "aurc", "risk_at_80")]
# Costs such as 0.1 + 0.2 must fit a budget of 0.3.
_SLACK = 1 + 1e-9


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """The panels that may be chosen. With a budget and no size, any size that it pays for."""

    size: int | None
    costs: Mapping[str, float]
    budget: float | None

    def __post_init__(self) -> None:
        if self.size is not None and not 2 <= self.size <= MAX_SIZE:
            raise InputError(f"--size {self.size}: a panel has from 2 to {MAX_SIZE} members.")
        amounts = {f"--cost {model}": cost for model, cost in self.costs.items()}
        for option, amount in (amounts | {"--budget": self.budget or 0}).items():
            if not 0 <= amount < math.inf:
                raise InputError(f"{option}: give a number of 0 or more, not {amount:g}.")

    def prices(self, models: Sequence[str]) -> Floats:
        """Of one call to each. Where some costs are given, a model with none is not on offer."""
        return np.array([self.costs.get(m, math.inf if self.costs else 1.0) for m in models])

    def sizes(self, prices: Floats) -> range:
        cheapest = np.cumsum(np.sort(prices[np.isfinite(prices)]))
        least = self.size or 2
        if len(cheapest) < least:
            have = "have a --cost" if self.costs else "are on the panel"
            raise InputError(f"The search needs {least} models, and only {len(cheapest)} {have}.")
        if cheapest[least - 1] > self.limit:
            raise InputError(
                f"--budget {self.budget:g} buys no panel: the cheapest {least} models cost "
                f"{cheapest[least - 1]:g}."
            )
        if self.size is None and self.budget is None:
            least = min(DEFAULT_SIZE, len(cheapest))
        return range(least, (least if self.size or self.budget is None else MAX_SIZE) + 1)

    @property
    def limit(self) -> float:
        return float(np.finfo(float).max) if self.budget is None else self.budget * _SLACK


def best_panel(
    ballots: Ballots, own: Signal | None, wanted: Wanted, resampler: Resampler
) -> tuple[BestPanel | None, list[Measurement]]:
    """None if too few items are labelled for two halves."""
    models = ballots.matrix.models
    prices = wanted.prices(models)
    sizes = wanted.sizes(prices)
    graded = ballots.right | ballots.wrong
    items = np.flatnonzero(graded.any(axis=0) & ((ballots.rows >= 0).sum(axis=0) > 1))
    if len(items) < FEWEST_ITEMS:
        return None, []
    chosen_on, held_out = np.array_split(resampler.rng("panel search").permutation(items), 2)
    frame = ballots.answers.frame
    scores = frame[own.column].to_numpy() if own else np.zeros(frame.height)
    search = _Search(ballots, scores, np.sort(chosen_on), prices, wanted.limit)
    alone, (lead, *mates) = search.run(sizes)

    usable = graded[[lead, alone]].all(axis=0) & (ballots.rows[mates] >= 0).all(axis=0)
    held_out = np.intersect1d(held_out, np.flatnonzero(usable))
    agreement = ballots.agreeing(lead)[mates][:, held_out].sum(axis=0)

    def judge(member: int, signal: Signal | None, base: Integers | int) -> Measured:
        ranked = base + _tie_breaks(scores[ballots.rows[member, held_out]])
        sample = Sample(ranked, ballots.right[member, held_out], held_out)
        group = Group(pl.DataFrame(), models[member], {})
        return Measured(group, signal, measure(resample(resampler, group, sample), _JUDGED))

    figures = list(_held_out(judge(lead, PANEL, agreement), judge(alone, own, 0), len(held_out)))
    best = BestPanel(
        lead=models[lead],
        mates=[models[mate] for mate in mates],
        cost=math.fsum(prices[[lead, *mates]]),
        alone=models[alone],
        alone_cost=float(prices[alone]),
        candidates=int(np.isfinite(prices).sum()),
        search_items=len(chosen_on),
        held_out_items=len(held_out),
        outcome=_outcome(next(m for m in figures if m.versus and m.metric == "aurc")),
    )
    return best, figures


@dataclass(frozen=True)
class _Search:
    """Greedy, from each of a few leads. It sees the labels of `items` and of no others.

    An item that a lead has no label for counts as wrong, and one that a mate has no row for ranks
    last. So every panel meets the same items, and complete runs are favoured.
    """

    ballots: Ballots
    scores: Floats
    items: Integers
    prices: Floats
    limit: float

    def run(self, sizes: range) -> tuple[int, list[int]]:
        """The best model alone, and the best panel with its lead first."""
        solo = np.full(len(self.prices), np.inf)
        for member in np.flatnonzero(self.prices <= self.limit).tolist():
            solo[member] = self._aurc(member, self._own_levels(member)[None])[0]
        leads = [m for m in np.argsort(solo, kind="stable").tolist() if self._fits([], sizes[0])[m]]
        # A weaker lead is worth trying if it is cheaper than all better ones: it buys more mates.
        cheapest = np.minimum.accumulate(self.prices[leads])
        bargains = [lead for lead, drop in zip(leads[1:], np.diff(cheapest), strict=True) if drop]
        tried = dict.fromkeys([*leads[:_LEADS], *bargains[:_LEADS]])
        _, _, panel = min(found for lead in tried for found in self._grow(lead, sizes))
        return int(solo.argmin()), panel

    def _grow(self, lead: int, sizes: range) -> Iterator[tuple[float, float, list[int]]]:
        """The AURC, cost and members at each size."""
        steps = self.ballots.agreeing(lead)[:, self.items] * np.uint8(_TIE_LEVELS)
        voted = self.ballots.rows[:, self.items] >= 0
        panel, levels, scored = [lead], self._own_levels(lead), voted[lead]
        while len(panel) < sizes[-1]:
            offered = np.flatnonzero(self._fits(panel, sizes[0]))
            if not len(offered):
                return
            risks = self._aurc(lead, (levels + steps[offered]) * (scored & voted[offered]))
            mate = int(offered[np.lexsort([self.prices[offered], risks])[0]])
            panel, levels, scored = [*panel, mate], levels + steps[mate], scored & voted[mate]
            if len(panel) in sizes:
                yield float(risks.min()), float(self.prices[panel].sum()), panel

    def _fits(self, panel: Sequence[int], least: int) -> Booleans:
        """Which models could join and still leave enough to fill the seats that must be filled."""
        prices = self.prices.copy()
        prices[panel] = np.inf
        cheapest = np.sort(prices)[: max(least - len(panel), 1)]
        total = self.prices[panel].sum() + cheapest[:-1].sum() + np.maximum(prices, cheapest[-1])
        fits: Booleans = total <= self.limit
        return fits

    def _own_levels(self, member: int) -> Integers:
        """From 1 up, by the member's own signal; 0 where it has no row."""
        rows = self.ballots.rows[member, self.items]
        levels = np.zeros(len(rows), dtype=np.uint8)
        levels[rows >= 0] = 1 + _tie_breaks(self.scores[rows[rows >= 0]]) * _TIE_LEVELS
        return levels

    def _aurc(self, lead: int, rankings: Integers) -> Floats:
        """Of the lead's answers under each row of levels."""
        right, height = self.ballots.right[lead, self.items], int(rankings.max()) + 1
        counts = [
            np.array([np.bincount(row, minlength=height) for row in rankings[:, side]], float).T
            for side in (right, ~right)
        ]
        # The kernel divides by each level's count, so none may be empty.
        return kernels.aurc(Tally(np.arange(height, dtype=float), counts[0] + 1e-9, counts[1]))


def _tie_breaks(scores: Floats) -> Floats:
    """The share of scores below each, so less than 1. A missing score is the lowest."""
    scores = np.nan_to_num(scores, nan=-np.inf)
    _, level, counts = np.unique(scores, return_inverse=True, return_counts=True)
    below: Floats = (np.cumsum(counts) - counts)[level] / max(len(scores), 1)
    return below


def _held_out(panel: Measured, alone: Measured, items: int) -> Iterator[Measurement]:
    for name, figure in panel.figures.items():
        yield panel.label(figure.estimate, name, "held_out_panel")
        yield alone.label(alone.figures[name].estimate, name, "held_out_alone")
        gap = difference(figure, alone.figures[name], items).estimate
        if name == "accuracy" and panel.group.model == alone.group.model:
            gap = replace(gap, low=gap.value, high=gap.value)  # they are the very same answers
        yield panel.label(gap, name, "held_out_panel", alone.group.model)


def _outcome(extra_risk: Measurement) -> Outcome:
    if extra_risk.low is None or extra_risk.high is None:
        return "not_compared"
    return "better" if extra_risk.high < 0 else "worse" if extra_risk.low > 0 else "unclear"
