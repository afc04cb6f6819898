"""What else in the input might certify a model whose audited signals do not."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from calibrant.analysis.agreement import AnswerMatrix
from calibrant.analysis.certify.population import agreements, one_of_each_item, populations
from calibrant.analysis.groups import Group
from calibrant.errors import InputError
from calibrant.results.audit import Verdict
from calibrant.results.certify import CERTIFY_IT
from calibrant.results.result import Finding
from calibrant.results.wording import counted, exact_percent, percent
from calibrant.stats.arrays import Floats
from calibrant.stats.certificate import FAILURE_CHANCE, USEFUL_COVERAGE, Thresholds
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers, Signal
from calibrant.tables.spare import Spare

WEAK = ("more_labels", "signal_too_weak", "cannot_tell")

_MATES = 2
_MAX_ITEMS = 3_000
# About a second's work. Past it, every other item is left out, again and again.
_MAX_COMPARISONS = 100_000
_THINNINGS = (1, 2, 4, 8)
# Mates cost calls and a column is free, so mates must keep this much more to be preferred.
_WORTH_THE_CALLS = 0.1


@dataclass(frozen=True, kw_only=True)
class Invocation:
    """How the audit was asked for, which a suggested command must repeat."""

    files: Sequence[str] | None = None
    """None where the input was a frame."""
    signals: Sequence[str] = ()
    map: Mapping[str, str] = field(default_factory=dict)
    scale: Mapping[str, str] = field(default_factory=dict)
    seed: int = 0

    def command(self, max_error: float, model: str | None, mates: int = 0) -> str:
        asked: dict[str, object] = {"model": model, "mates": mates, "signal": [*self.signals]}
        asked |= {"map": {**self.map}, "scale": {**self.scale}, "seed": self.seed}
        given = {"max_error": exact_percent(max_error)} | {k: v for k, v in asked.items() if v}
        if self.files is None:
            return f"calibrant.certify(data, {', '.join(f'{k}={v!r}' for k, v in given.items())})"
        words = [f"./{name}" if name.startswith("-") and name[1:] else name for name in self.files]
        for option, value in given.items():
            values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
            for each in values if isinstance(values, list) else [values]:
                words += [f"--{option.replace('_', '-')}", str(each)]
        return shlex.join(["calibrant", "certify", *words])


def suggest(
    answers: Answers,
    verdicts: Sequence[Verdict],
    max_error: float,
    spare: Spare,
    asked: Invocation,
) -> list[Finding]:
    """For each weak verdict, the best of another column, mates and another model, if any helps."""
    weak = [verdict.model for verdict in verdicts if verdict.code in WEAK]
    if not weak:
        return []
    reversible = any(not signal.is_probability for signal in answers.signals)
    if not (spare.numbers or reversible or spare.answers is not None):
        answers = replace(answers, frame=answers.frame.head(1))  # nothing in the rows to look at
    sample = _sample(answers, spare)
    groups = {str(group.model): group for group in populations(sample, pooled=False)}
    look = _Look(sample, max_error, Resampler(seed=asked.seed))
    with_mates = dict(look.with_mates(groups, weak))
    best = max(verdicts, key=lambda verdict: verdict.coverage)
    switch = f"{best.model}, which certifies and keeps {percent(best.coverage)}"
    # The command offers every column that was looked at, so that it covers the pick among them.
    offering_all = replace(asked, signals=[signal.name for signal in sample.signals])

    findings = []
    for model in weak:
        name = model if len(verdicts) > 1 else None
        kept, column = (
            look.best_column(groups[model], answers.signals) if model in groups else (0, "")
        )
        helped, mates = with_mates.get(model, (0.0, 0))
        if helped > (kept + _WORTH_THE_CALLS if kept else 0):
            code, command = "try_mates", asked.command(max_error, name, mates)
            said = _seen(f"agreement with {counted(mates, 'other model')}", helped)
        elif kept:
            code, command = "try_signal", offering_all.command(max_error, name)
            said = _seen(f"the column {column}", kept) + " It must be known before grading."
        elif best.coverage:
            code, command = "try_model", asked.command(max_error, best.model)
            said = f"Try {switch}. It is the best seen on these rows; that pick is not certified."
        else:
            continue
        if code != "try_model" and best.coverage > max(kept, helped):
            said += f" Or use {switch}."
        findings.append(Finding(model=model, code=code, text=f"{said}{CERTIFY_IT}{command}"))
    return findings


def _seen(what: str, kept: float) -> str:
    return f"Try {what}: it keeps about {percent(kept)} (seen on these rows, not certified)."


def _sample(answers: Answers, spare: Spare) -> Answers:
    """A bounded part of each model's items, with the spare columns beside the audited ones."""
    extra = {Signal(name, is_probability=False): values for name, values in spare.numbers.items()}
    frame = answers.frame.with_columns(**{s.column: v for s, v in extra.items()})
    if spare.answers is not None:
        frame = frame.with_columns(answer=spare.answers)
    sizes = frame["model"].value_counts(name="rows")
    if (sizes["rows"] > _MAX_ITEMS).any():
        # By a hash of the item or else of the row, so that row order does not count.
        ids = [pl.col(name) for name in ("item_code", "item") if name in frame]
        content = [signal.column for signal in (*answers.signals, *extra)] + ["correct", "model"]
        keys = ids[:1] or [*map(pl.col, content), pl.int_range(pl.len()).over(content)]
        draw = frame.select(keys).hash_rows() / 2.0**64
        rows = sizes["rows"].to_numpy()[sizes["model"].to_physical().arg_sort().to_numpy()]
        places = frame["model"].to_physical().to_numpy()
        frame = frame.filter(draw.to_numpy() * rows[places] < _MAX_ITEMS)
    return replace(answers, frame=frame, signals=[*answers.signals, *extra])


@dataclass(frozen=True)
class _Look:
    """Tests as a certificate would, so that luck alone is seldom suggested."""

    sample: Answers
    max_error: float
    resampler: Resampler

    def best_column(self, group: Group, audited: Sequence[Signal]) -> tuple[float, str]:
        options = [
            (signal, sign)
            for signal in self.sample.signals
            for sign in (1, -1)
            if signal not in audited or (sign < 0 and not signal.is_probability)
        ]
        found = (
            (
                self._kept(group, sign * group.scores(signal), FAILURE_CHANCE / len(options)),
                signal.name + " (lower is surer)" * (sign < 0),
            )
            for signal, sign in options
        )
        return max(found, default=(0.0, ""))

    def with_mates(
        self, groups: Mapping[str, Group], weak: Sequence[str]
    ) -> Iterator[tuple[str, tuple[float, int]]]:
        """What each weak model keeps by agreeing with the models that are most often right."""
        frame = self.sample.frame
        if len(groups) < 2 or "answer" not in frame or "item_code" not in frame:
            return
        strongest = sorted(groups, key=lambda m: -int(groups[m].surely_correct.sum()))[: _MATES + 1]
        wanted = [groups[model].frame for model in sorted({*weak, *strongest} & set(groups))]
        rows = pl.concat(wanted).drop("row")
        for step in _THINNINGS:
            part = replace(self.sample, frame=rows.filter(pl.col("item_code") % step == 0))
            with suppress(InputError):
                matrix = AnswerMatrix.of(
                    part, list(groups), mates=strongest, limit=_MAX_COMPARISONS
                )
                break
        else:
            return
        for group in populations(part, pooled=False):
            mates = [matrix.models.index(m) for m in strongest if m != group.model][:_MATES]
            count = agreements(matrix, group)[:, mates].sum(axis=1, dtype=float)
            stated = [group.scores(s) for s in part.signals if s.is_probability][:1]
            scores = sum((np.nan_to_num(each) / 2 for each in stated), count)
            yield str(group.model), (self._kept(group, scores, FAILURE_CHANCE), len(mates))

    def _kept(self, group: Group, scores: Floats, failure_chance: float) -> float:
        rows = one_of_each_item(group, group.labelled, self.sample.signals, self.resampler)
        thresholds = Thresholds.of(scores[rows], group.surely_correct[rows])
        gate = thresholds.certify(self.max_error, failure_chance)
        return gate.coverage if gate and gate.coverage >= USEFUL_COVERAGE else 0.0
