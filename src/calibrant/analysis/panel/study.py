"""The whole analysis of a panel: its signals, then every figure that the labels allow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from calibrant.analysis.agreement import PANEL, AnswerMatrix
from calibrant.analysis.groups import Group
from calibrant.analysis.panel import errors, lift, notes, ranking
from calibrant.analysis.panel.members import resolve, seat
from calibrant.analysis.panel.samples import (
    CONSISTENCY,
    ENTROPY,
    LOW_ENTROPY,
    sample_figures,
    sample_signals,
)
from calibrant.analysis.panel.search import Wanted, best_panel
from calibrant.errors import InputError
from calibrant.results.panel import (
    AGREEMENT,
    SELF_CONSISTENCY,
    BestPanel,
    Fifth,
    PanelResult,
    SharedError,
)
from calibrant.results.result import Measurement, RowCounts
from calibrant.stats.arrays import Integers
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import NO_REPLY, Answers, Signal
from calibrant.tables.signals import CONFIDENCE

_LEAKED = Signal("label_leaking", is_probability=False)


def study_panel(
    answers: Answers,
    *,
    members: Sequence[str],
    drop_incomplete: bool,
    wanted: Wanted,
    label_leaking: bool,
    resamples: int,
    seed: int,
) -> tuple[PanelResult, pl.DataFrame]:
    """The result, and the label-free signals of each row. With no `members`, all models sit."""
    _check_columns(answers)
    answers, places = _in_fixed_order(answers)
    frame = answers.frame
    models = sorted(frame["model"].unique().cast(pl.String))
    named = sorted({resolve(name, models, "--members") for name in members})
    costs = {resolve(name, models, "--cost"): cost for name, cost in wanted.costs.items()}
    seated, findings = seat(
        answers, named or models, named=bool(named), drop_incomplete=drop_incomplete
    )
    is_member = frame["model"].is_in(seated)
    matrix = AnswerMatrix.of(answers, seated) if len(seated) > 1 else None
    samples = sample_signals(answers, is_member)
    added, made = _new_signals(matrix, samples)
    # Agreement that the input holds is some other panel's, and not the model's own signal.
    own = [s for s in answers.signals if s.name not in {AGREEMENT, *added.columns}]
    signals = [*made][:1] + own + [*made][1:]
    frame = frame.with_columns(values.alias(signal.column) for signal, values in made.items())

    resampler = Resampler.over(frame["item_code"].to_numpy(), resamples, seed)
    figures = _Figures(frame, signals[0], resampler)
    figures.rank(signals)
    if matrix:
        ballots = errors.Ballots.of(answers, matrix)
        figures.agreement(ballots, made[PANEL], frame.filter(~is_member), own)
        if figures.graded:
            figures.search(ballots, own[0] if own else None, replace(wanted, costs=costs))
        if figures.graded and label_leaking:
            figures.leak(ballots)
            findings.append(notes.leak_warning())
    if samples is not None:
        for group in figures.rows.models():
            figures.estimates += sample_figures(group, resampler)

    versus = own[0].name if own else None
    gains = {
        m.model: m
        for m in figures.estimates
        if versus and (m.metric, m.variant, m.versus) == ("auroc", None, versus)
    }
    scored = figures.rows.frame
    result = PanelResult(
        rows=_count_rows(frame, is_member, signals[0], figures.graded),
        estimates=figures.estimates,
        findings=[],
        sources=answers.sources,
        seed=seed,
        resamples=resamples,
        members=seated,
        extra_calls=len(seated) - 1 or round(scored.height / scored["item_code"].n_unique()) - 1,
        signal=signals[0].name,
        own_signal=versus,
        signals=[signal.name for signal in signals],
        outcomes={member: ranking.outcome(gains.get(member)) for member in seated},
        fifths=figures.fifths,
        shared_errors=figures.shared_errors,
        best=figures.best,
    )
    findings += [
        *notes.about_figures(result),
        *notes.about_input(answers, is_member, samples is not None),
        *answers.findings,
    ]
    return replace(result, findings=list(dict.fromkeys(findings))), added[places]


@dataclass
class _Figures:
    """The figures so far, all on the rows that have the leading signal, bar pairs and search."""

    table: pl.DataFrame
    leading: Signal
    resampler: Resampler
    estimates: list[Measurement] = field(default_factory=list)
    fifths: list[Fifth] = field(default_factory=list)
    shared_errors: list[SharedError] = field(default_factory=list)
    best: BestPanel | None = None

    def __post_init__(self) -> None:
        self.rows = self._scored(self.table)
        self.graded = bool(self.rows.labelled.any())

    def rank(self, signals: Sequence[Signal]) -> None:
        if self.graded:
            self.estimates += ranking.rank(self.rows, signals, self.resampler)

    def agreement(
        self,
        ballots: errors.Ballots,
        counts: pl.Series,
        outsiders: pl.DataFrame,
        own: Sequence[Signal],
    ) -> None:
        rows, resampler, mates = self.rows, self.resampler, len(ballots.matrix.models) - 1
        if self.graded:
            for group in (rows, *rows.models()):
                self.estimates += lift.lift_figures(group, resampler)
            self.fifths, by_fifth = lift.by_difficulty(rows, outsiders, resampler)
            self.estimates += by_fifth
            for confidence in (signal for signal in own if signal.name == CONFIDENCE):
                self.estimates += lift.flags(rows, confidence, mates, resampler)
        self.estimates += lift.by_agreement(rows, mates, resampler)
        unanimous, self.shared_errors = errors.unanimity(ballots, counts.to_numpy())
        self.estimates += [*unanimous, *errors.pair_figures(ballots, resampler)]

    def search(self, ballots: errors.Ballots, own: Signal | None, wanted: Wanted) -> None:
        self.best, held_out = best_panel(ballots, own, wanted, self.resampler)
        self.estimates += held_out

    def leak(self, ballots: errors.Ballots) -> None:
        counts = pl.Series(_LEAKED.column, errors.label_leaking_counts(ballots))
        rows = self._scored(self.table.with_columns(counts))
        for group in (rows, *rows.models()):
            self.estimates += lift.leaked(group, _LEAKED, self.resampler)

    def _scored(self, table: pl.DataFrame) -> Group:
        scored = table.drop("item", "answer", "question", strict=False)
        return Group(scored.drop_nulls(self.leading.column).rechunk(), None, {})


def _check_columns(answers: Answers) -> None:
    frame = answers.frame
    if "answer" not in frame or frame["answer"].is_null().all():
        raise InputError(
            "A panel compares what the models answered, and no answers were found. Name their "
            "column with --map answer=COL, or that of the whole replies with --map reply=COL."
        )
    if "item" not in frame:
        raise InputError(
            "A panel matches answers by item, and no item column was found. Name the column that "
            "identifies the question with --map item=COL."
        )
    if "item_code" not in frame and SELF_CONSISTENCY in (s.name for s in answers.signals):
        raise InputError(
            "There is one row for each item, and it already has its self-consistency. "
            "`calibrant audit` measures that signal."
        )
    if "item_code" not in frame:
        raise InputError(
            "No item was answered twice. Give the answers of two or more models to the same "
            "items, under the same ids, or several samples from one model."
        )


def _in_fixed_order(answers: Answers) -> tuple[Answers, Integers]:
    """Sorted, with each input row's new place, so that row order cannot pick among repeats."""
    frame = answers.frame
    if not frame.select("model", "item_code").is_duplicated().any():
        return answers, np.arange(frame.height)
    order = frame.select(
        pl.arg_sort_by(*(s.column for s in answers.signals), "correct")
    ).to_series()
    return replace(answers, frame=frame[order]), order.arg_sort().to_numpy()


def _new_signals(
    matrix: AnswerMatrix | None, samples: pl.DataFrame | None
) -> tuple[pl.DataFrame, dict[Signal, pl.Series]]:
    """As columns to write, and as signals to measure with the leading one first."""
    columns: list[pl.Series] = []
    signals: dict[Signal, pl.Series] = {}
    if matrix:
        signals[PANEL] = pl.Series(AGREEMENT, matrix.counts(), nan_to_null=True)
        columns.append(signals[PANEL].cast(pl.Int64))
    if samples is not None:
        signals |= {CONSISTENCY: samples[SELF_CONSISTENCY], LOW_ENTROPY: -samples[ENTROPY]}
        columns += samples.get_columns()
    if not signals:
        raise InputError(
            "A panel needs two or more models, or several samples from one model on most of its "
            "items. Give each model's file, or name the model column with --map model=COL."
        )
    return pl.DataFrame(columns), signals


def _count_rows(
    frame: pl.DataFrame, is_member: pl.Series, leading: Signal, graded: bool
) -> RowCounts:
    unscored = "a mate has no row" if leading == PANEL else "no answer, or no other sample"
    reason = (
        pl.when(~is_member)
        .then(pl.lit("not a member"))
        .when(pl.col("status").is_in(NO_REPLY))
        .then(pl.col("status").cast(pl.String))
        .when(pl.col(leading.column).is_null())
        .then(pl.lit(unscored))
        .when(pl.col("correct").is_null() & graded)
        .then(pl.lit("no label"))
    )
    excluded = dict(frame.group_by(reason=reason).len().drop_nulls().sort("reason").iter_rows())
    return RowCounts(
        read=frame.height, used=frame.height - sum(excluded.values()), excluded=excluded
    )
