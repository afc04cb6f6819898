"""Choosing one model's score, and testing its thresholds on items that had no part in that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrant.analysis.agreement import PANEL, AnswerMatrix
from calibrant.analysis.certify.population import agreements, one_of_each_item, scores_of
from calibrant.analysis.groups import Group
from calibrant.results.score import SCORE
from calibrant.stats.arrays import Floats, Integers
from calibrant.stats.certificate import FAILURE_CHANCE, Gate, Thresholds
from calibrant.stats.fusion import Fusion, choose_fusion, choose_mates
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Signal
from calibrant.tables.roles import PRODUCT_SIGNALS

CHOOSING_SHARE = 0.2
MAX_CHOOSING = 5_000
# With so few items and signals, dividing the failure chance costs less than setting items aside.
_FEW_ITEMS, _FEW_SIGNALS = 250, 3
_REVERSED_SHARE = 0.2
_CHEAPER_SHARE = 0.2
# The share of answers that each mate must add to those kept, to be worth its call.
_CALL_PRICE = 0.02


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A score that was fixed before the labels of `rows` were looked at."""

    weights: Mapping[Signal, float]
    mates: Sequence[str] = ()
    failure_chance: float
    chosen_on: int = 0
    rows: Integers
    """The places in the group of the rows that certify."""
    scores: Floats
    thresholds: Thresholds

    @property
    def name(self) -> str:
        return "+".join(signal.name for signal in self.weights)

    @property
    def signal(self) -> Signal:
        """The score, named by its formula unless it is simply one signal."""
        (first, weight), *others = self.weights.items()
        if weight == 1 and not others:
            return first
        terms = (
            f" {'−' if w < 0 else '+'} {f'{abs(w):g} × ' * (abs(w) != 1)}{signal.name}"
            for signal, w in others
        )
        return Signal("−" * (weight < 0) + first.name + "".join(terms), is_probability=False)


@dataclass(frozen=True)
class _Plan:
    """A score as the items that choose see it."""

    values: Mapping[Signal, Floats]
    mates: Sequence[str]
    fusion: Fusion

    @property
    def weights(self) -> dict[Signal, float]:
        signals = list(self.values)
        chosen = (signals[at] for at in self.fusion.positions)
        return dict(zip(chosen, self.fusion.weights, strict=True))


@dataclass(frozen=True, kw_only=True)
class Chooser:
    signals: Sequence[Signal]
    max_error: float
    resampler: Resampler
    matrix: AnswerMatrix | None = None
    mates: int = 0

    def candidates(self, group: Group) -> list[Candidate]:
        """The scores to test, whose failure chances add up to the guarantee's. Cheapest first."""
        rows = one_of_each_item(group, group.labelled, self.signals, self.resampler)
        values = {s: group.scores(s) for s in self.signals if group.usable(s).any()}
        few = len(values) <= (_FEW_SIGNALS if len(rows) < _FEW_ITEMS else 1)
        if not len(rows) or (few and not self.mates):
            return [each for s in values for each in _alone(group, s, rows, len(values))]

        # A permutation is uniform whatever the order that it starts from, so this is label-blind.
        rows = self.resampler.rng("items that choose").permutation(rows)
        choosing, rows = np.split(rows, [min(int(CHOOSING_SHARE * len(rows)), MAX_CHOOSING)])
        plans = self._plans(group, values, choosing)
        shares = [_CHEAPER_SHARE / (len(plans) - 1) for _ in plans[:-1]]
        candidates = []
        for plan, share in zip(plans, [*shares, 1 - sum(shares)], strict=False):
            scores = scores_of(plan.weights.values(), (plan.values[s][rows] for s in plan.weights))
            thresholds = Thresholds.of(scores, group.surely_correct[rows])
            candidates.append(
                Candidate(
                    weights=plan.weights,
                    mates=plan.mates,
                    failure_chance=FAILURE_CHANCE * share,
                    chosen_on=len(choosing),
                    rows=rows,
                    scores=scores,
                    thresholds=thresholds.aimed_at(plan.fusion.aim),
                )
            )
        return candidates

    def best(self, candidates: Sequence[Candidate]) -> tuple[Candidate, Gate] | None:
        """Of those that certify, the one that keeps most once its calls are paid for."""
        gates = ((c, c.thresholds.certify(self.max_error, c.failure_chance)) for c in candidates)
        passed = [(candidate, gate) for candidate, gate in gates if gate]
        if not passed:
            return None
        best, gate = max(passed, key=lambda p: p[1].coverage - _CALL_PRICE * len(p[0].mates))
        free = candidates[0]
        if best.mates and gate.coverage == 1 and not np.isnan(free.scores).any():
            # Accepting everything is the same test on any score, and it has just passed.
            thresholds = free.thresholds.all_or_nothing()
            best = replace(free, failure_chance=best.failure_chance, thresholds=thresholds)
            gate = thresholds.certify(self.max_error, best.failure_chance) or gate
        return best, gate

    def coverage(self, group: Group) -> float:
        found = self.best(self.candidates(group))
        return found[1].coverage if found else 0.0

    def _plans(self, group: Group, own: Mapping[Signal, Floats], choosing: Integers) -> list[_Plan]:
        """With no mates, then with each further one."""
        correct = group.surely_correct[choosing]

        def plan(values: Mapping[Signal, Floats], mates: Sequence[str] = ()) -> _Plan:
            seen = [each[choosing].astype(float) for each in values.values()]
            fusion = choose_fusion(seen, correct, [*map(_directed, values)], self.max_error)
            return _Plan(values, mates, fusion)

        plans = [plan(own)] if own else []
        if self.matrix:
            agrees = agreements(self.matrix, group)
            picked = choose_mates(agrees[choosing], correct, self.mates)
            for size in range(1, len(picked) + 1):
                count = agrees[:, picked[:size]].sum(axis=1)
                mates = [self.matrix.models[at] for at in picked[:size]]
                larger = plan({**own, PANEL: count}, mates)
                if PANEL in larger.weights:
                    plans.append(larger)
        return plans


def _directed(signal: Signal) -> bool:
    """Whether it is known which way the signal points."""
    return signal.is_probability or signal.name in (*PRODUCT_SIGNALS, SCORE)


def _alone(group: Group, signal: Signal, rows: Integers, rivals: int) -> list[Candidate]:
    """The signal on every item: as given and, unless its direction is known, reversed."""
    shares = {1.0: 1.0} if _directed(signal) else {1.0: 1 - _REVERSED_SHARE, -1.0: _REVERSED_SHARE}
    candidates = []
    for sign, share in shares.items():
        scores = scores_of([sign], [group.scores(signal)[rows]])
        candidates.append(
            Candidate(
                weights={signal: sign},
                failure_chance=FAILURE_CHANCE * share / rivals,
                rows=rows,
                scores=scores,
                thresholds=Thresholds.of(scores, group.surely_correct[rows]),
            )
        )
    return candidates
