"""How far the members' errors coincide, which is what limits any panel."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import polars as pl

from calibrant.analysis.agreement import AnswerMatrix, item_codes
from calibrant.analysis.groups import Group
from calibrant.analysis.measure import measure, resample
from calibrant.analysis.panel.figures import labelled
from calibrant.results.panel import SharedError
from calibrant.results.result import Measurement
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.association import PHI, PHI_OVER_MAX
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import proportion
from calibrant.stats.resample import Resampler, Sample
from calibrant.tables.answers import Answers

MAX_PAIRED = 40
"""Pairs grow with the square of the members, so only this many are paired."""

_MAX_EXAMPLES = 20


@dataclass(frozen=True)
class Ballots:
    """Members by items: the row that votes (-1 for none), and how it was labelled."""

    answers: Answers
    matrix: AnswerMatrix
    items: Integers
    """Of each row of the table."""
    rows: Integers
    right: Booleans
    wrong: Booleans

    @classmethod
    def of(cls, answers: Answers, matrix: AnswerMatrix) -> Self:
        items, votes = item_codes(answers).to_numpy(), matrix.votes
        model = answers.frame["model"].gather(votes).cast(pl.Enum(matrix.models)).to_physical()
        rows = np.full((len(matrix.models), int(items.max()) + 1), -1, dtype=np.int32)
        rows[model.to_numpy(), items[votes]] = votes
        correct = answers.frame["correct"]
        right, wrong = (
            c.fill_null(False).to_numpy()[rows] & (rows >= 0) for c in (correct, ~correct)
        )
        return cls(answers, matrix, items, rows, right, wrong)

    def agreeing(self, member: int) -> Booleans:
        """Members by items: whose vote is equivalent to this member's."""
        rows, agrees = self.matrix.agreements(self.matrix.models[member])
        voting = self.rows[member, self.items[rows]] == rows
        table = np.zeros_like(self.right)
        table[:, self.items[rows[voting]]] = agrees[voting].T == 1
        return table


def label_leaking_counts(ballots: Ballots) -> Floats:
    """Agreement where two answers that are both labelled right also count as agreeing."""
    counts = np.full(len(ballots.items), np.nan)
    right = ballots.answers.frame["correct"].fill_null(False).to_numpy()
    for own, model in enumerate(ballots.matrix.models):
        rows, agrees = ballots.matrix.agreements(model)
        both_right = right[rows, None] & ballots.right[:, ballots.items[rows]].T
        counts[rows] = np.delete(np.maximum(agrees, both_right), own, axis=1).sum(axis=1)
    return counts


def pair_figures(ballots: Ballots, resampler: Resampler) -> Iterator[Measurement]:
    """For each pair, on all the items that the two share. Past the limit, the longest runs."""
    models, voted = ballots.matrix.models, ballots.rows >= 0
    graded = ballots.right | ballots.wrong
    paired = sorted(np.argsort(-voted.sum(axis=1), kind="stable")[:MAX_PAIRED].tolist())
    agreeing = {member: ballots.agreeing(member)[paired] for member in paired[:-1]}
    for (_, first), (at, second) in combinations(enumerate(paired), 2):
        pair = Group(pl.DataFrame(), models[first], {"mate": models[second]})
        same = agreeing[first][at]
        yield labelled(pair, _proportion(same[voted[first] & voted[second]]), "agreement_rate")
        if not graded.any():
            continue
        both_wrong = ballots.wrong[first] & ballots.wrong[second]
        yield labelled(pair, _proportion(same[both_wrong]), "same_when_both_wrong")
        sample = Sample(ballots.right[second].astype(float), ballots.right[first])
        resampled = resample(resampler, pair, sample.where(graded[first] & graded[second]))
        for name, drawn in measure(resampled, [PHI, PHI_OVER_MAX]).items():
            yield labelled(pair, drawn.estimate, name, signal=None)


def unanimity(ballots: Ballots, counts: Floats) -> tuple[list[Measurement], list[SharedError]]:
    """How often all members give one answer, and how often that answer is wrong."""
    everyone = Group(pl.DataFrame(), None, {})
    complete = np.asarray((ballots.rows >= 0).all(axis=0))
    unanimous = complete.copy()
    unanimous[complete] = (counts[ballots.rows[:, complete]] == len(ballots.rows) - 1).all(axis=0)
    figures = [labelled(everyone, _proportion(unanimous[complete]), "unanimous")]
    graded = np.asarray((ballots.right | ballots.wrong).all(axis=0))
    shared = unanimous & ballots.wrong.all(axis=0)
    if graded.any():
        figures += [
            labelled(everyone, _proportion(shared[graded]), "shared_wrong"),
            labelled(everyone, _proportion(shared[graded & unanimous]), "wrong_when_unanimous"),
        ]
    examples = ballots.answers.frame[ballots.rows[0, shared][:_MAX_EXAMPLES]]
    return figures, [
        SharedError(item=str(row["item"]), question=row.get("question"), answer=row["answer"])
        for row in examples.iter_rows(named=True)
    ]


def _proportion(flags: Booleans) -> Estimate:
    """Of independent items."""
    if not len(flags):
        return Estimate(value=None, n=0, reason="there is no such item")
    return proportion(int(np.count_nonzero(flags)), len(flags))
