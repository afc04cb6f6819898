"""Choosing one model's score, and testing its thresholds on items that had no part in that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from calibrant.analysis.agreement import AnswerMatrix
from calibrant.analysis.certify.population import agreements, one_of_each_item, scores_of
from calibrant.analysis.groups import Group
from calibrant.policy.rule import AGREEMENT
from calibrant.stats.arrays import Floats, Integers
from calibrant.stats.certificate import FAILURE_CHANCE, Thresholds
from calibrant.stats.fusion import choose_fusion, choose_mates
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Signal
from calibrant.tables.roles import PRODUCT_SIGNALS

CHOOSING_SHARE = 0.2
MAX_CHOOSING = 5_000
# With so few items and signals, dividing the failure chance costs less than setting items aside.
_FEW_ITEMS, _FEW_SIGNALS = 250, 3
_REVERSED_SHARE = 0.2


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


@dataclass(frozen=True, kw_only=True)
class Chooser:
    signals: Sequence[Signal]
    max_error: float
    resampler: Resampler
    matrix: AnswerMatrix | None = None
    mates: int = 0

    def candidates(self, group: Group) -> list[Candidate]:
        """The scores to test, whose failure chances add up to the guarantee's."""
        rows = one_of_each_item(group, group.labelled, self.signals, self.resampler)
        values = {s: group.scores(s) for s in self.signals if group.usable(s).any()}
        few = len(values) <= (_FEW_SIGNALS if len(rows) < _FEW_ITEMS else 1)
        if not len(rows) or (few and not self.mates):
            return [each for s in values for each in _alone(group, s, rows, len(values))]

        # A permutation is uniform whatever the order that it starts from, so this is label-blind.
        rows = self.resampler.rng("items that choose").permutation(rows)
        choosing, rows = np.split(rows, [min(int(CHOOSING_SHARE * len(rows)), MAX_CHOOSING)])
        correct, mates = group.surely_correct[choosing], []
        if self.matrix:
            agrees = agreements(self.matrix, group)
            if picked := choose_mates(agrees[choosing], correct, self.mates):
                mates = [self.matrix.models[at] for at in picked]
                values[Signal(AGREEMENT, is_probability=False)] = agrees[:, picked].sum(axis=1)
        if not values:
            return []
        signals, seen = list(values), [each[choosing].astype(float) for each in values.values()]
        fusion = choose_fusion(seen, correct, [*map(_directed, signals)], self.max_error)
        if fusion:
            weights = dict(
                zip((signals[at] for at in fusion.positions), fusion.weights, strict=True)
            )
        else:
            weights = {signals[np.isnan(seen).sum(axis=1).argmin()]: 1.0}
        scores = scores_of(weights.values(), (values[signal][rows] for signal in weights))
        thresholds = Thresholds.of(scores, group.surely_correct[rows])
        candidate = Candidate(
            weights=weights,
            mates=mates if any(signal.name == AGREEMENT for signal in weights) else [],
            failure_chance=FAILURE_CHANCE,
            chosen_on=len(choosing),
            rows=rows,
            scores=scores,
            thresholds=thresholds.aimed_at(fusion.aim) if fusion else thresholds,
        )
        return [candidate]

    def coverage(self, group: Group) -> float:
        gates = (
            each.thresholds.certify(self.max_error, each.failure_chance)
            for each in self.candidates(group)
        )
        return max((gate.coverage for gate in gates if gate), default=0.0)


def _directed(signal: Signal) -> bool:
    """Whether it is known which way the signal points."""
    return signal.is_probability or signal.name in PRODUCT_SIGNALS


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
