"""Who sits on the panel, and what incomplete runs cost it."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

import numpy as np
import polars as pl

from calibrant.analysis.agreement import item_codes
from calibrant.errors import InputError
from calibrant.results.result import Finding
from calibrant.results.wording import counted, first_few, percent
from calibrant.stats.arrays import Booleans
from calibrant.tables.answers import NO_REPLY, Answers
from calibrant.tables.raw import quote, quote_all

MAX_MODELS = 2_000
MAX_CELLS = 100_000_000
"""Models times items."""

_FEWEST_ITEMS = 50


@dataclass(frozen=True)
class Attendance:
    """Which items each of some models has a row for. A provider error is no row."""

    models: Sequence[str]
    answered: Booleans

    @classmethod
    def of(cls, answers: Answers, models: Sequence[str]) -> Self:
        items = item_codes(answers).to_numpy()
        shape = (len(models), int(items.max()) + 1)
        if len(models) > MAX_MODELS or shape[0] * shape[1] > MAX_CELLS:
            raise InputError(
                f"{shape[0]:,} models on {shape[1]:,} items is past the limit of {MAX_MODELS:,} "
                f"models, or of {MAX_CELLS:,} models times items. Choose fewer with --members."
            )
        model = answers.frame["model"].cast(pl.Enum(models), strict=False).to_physical()
        asked = model.is_not_null() & ~answers.frame["status"].is_in(NO_REPLY)
        answered = np.zeros(shape, dtype=bool)
        answered[model.filter(asked).to_numpy(), items[asked.to_numpy()]] = True
        return cls(models, answered)

    @property
    def shared_items(self) -> int:
        return int(self.answered.all(axis=0).sum())

    def fullest(self) -> "Attendance":
        """The two or more models that between them give the most answers an agreement.

        Greedy: from the model that overlaps most, add whichever keeps the most items.
        """
        packed = np.packbits(self.answered, axis=1)
        popularity = self.answered.sum(axis=0) - 1
        order = [int(np.argmax([popularity[row].sum() for row in self.answered]))]
        left = np.delete(np.arange(len(packed)), order)
        shared, answers = packed[order[0]], []
        while len(left):
            kept = np.bitwise_count(packed[left] & shared).sum(axis=1)
            order.append(int(left[kept.argmax()]))
            left, shared = left[left != order[-1]], shared & packed[order[-1]]
            answers.append((len(order) * int(kept.max()), len(order)))
        chosen = sorted(order[: max(answers)[1]])
        return Attendance([self.models[at] for at in chosen], self.answered[chosen])


def resolve(name: str, models: Sequence[str], option: str) -> str:
    """A model's full name, from that or from the part after its provider, in any letter case."""
    if name in models:
        return name
    wanted = name.strip().casefold()
    found = [m for m in models if f"/{m.casefold()}".endswith(f"/{wanted}")]
    if len(found) == 1:
        return found[0]
    near = found or [m for m in models if wanted in m.casefold()] or get_close_matches(name, models)
    problem = "could be several models" if found else "is not among the models"
    hint = f"Did you mean {quote_all(near)}?" if near else f"Choose from: {quote_all(models)}."
    raise InputError(f"{option}: {quote(name)} {problem}. {hint}")


def seat(
    answers: Answers, models: Sequence[str], *, named: bool, drop_incomplete: bool
) -> tuple[Sequence[str], list[Finding]]:
    """The members. Unless they were `named`, models that would leave nothing to measure go."""
    everyone = Attendance.of(answers, models)
    sizes = everyone.answered.sum(axis=1)
    if len(models) == 1 or 0 < sizes.max() == everyone.shared_items:
        return models, []
    fullest = everyone.fullest()
    if not fullest.shared_items:
        raise InputError(
            "No two models answered the same item. A panel matches answers by the item column, so "
            "give each question the same id in every run."
        )
    too_few = everyone.shared_items < min(_FEWEST_ITEMS, fullest.shared_items / 2)
    if len(fullest.models) < len(models) and (drop_incomplete or (too_few and not named)):
        return fullest.models, [_left_out(everyone, fullest)]
    if not everyone.shared_items:
        raise InputError(
            f"No item was answered by all {len(models)} members. {_remedy(everyone, fullest)}"
        )
    return models, [_cost(everyone, fullest)]


def _left_out(everyone: Attendance, fullest: Attendance) -> Finding:
    dropped = _dropped(everyone, fullest)
    text = (
        f"Left out {counted(len(dropped), 'model')} for missing items ({first_few(dropped)}). "
        f"All {len(everyone.models)} share {counted(everyone.shared_items, 'item')}; the "
        f"{len(fullest.models)} members share {fullest.shared_items:,}."
    )
    return Finding(model=None, code="members_left_out", text=text)


def _cost(everyone: Attendance, fullest: Attendance) -> Finding:
    sizes = everyone.answered.sum(axis=1)
    lost = 1 - everyone.shared_items * len(sizes) / sizes.sum()
    text = (
        f"Only {everyone.shared_items:,} of {counted(int(everyone.answered.any(0).sum()), 'item')} "
        f"have an answer from every member, so {percent(lost)} of the answers get no agreement, "
        f"and the rest may not be typical. {_remedy(everyone, fullest)}"
    )
    return Finding(model=None, code="incomplete_runs", text=text)


def _remedy(everyone: Attendance, fullest: Attendance) -> str:
    if len(fullest.models) == len(everyone.models):
        return "Finish the runs, or name fewer --members."
    dropped = first_few(_dropped(everyone, fullest))
    return (
        f"Name a few with --members, or use --drop-incomplete: {len(fullest.models)} models share "
        f"{counted(fullest.shared_items, 'item')} without {dropped}."
    )


def _dropped(everyone: Attendance, fullest: Attendance) -> list[str]:
    """The shortest runs first."""
    order, kept = np.argsort(everyone.answered.sum(axis=1), kind="stable"), set(fullest.models)
    return [everyone.models[at] for at in order if everyone.models[at] not in kept]
