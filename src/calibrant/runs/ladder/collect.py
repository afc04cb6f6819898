"""A ladder from its first call to its table: measure the profile, then inject it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl

from calibrant.batteries.ladder import forgeries
from calibrant.batteries.profile import Profile
from calibrant.results.ladder import CORE, OFF, PLACEBO, SHUFFLED, SWAP, Injected
from calibrant.results.result import Finding
from calibrant.runs.barrier import Barrier
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.ladder.forgery import TRIALS, detections, forgery_jobs
from calibrant.runs.ladder.plan import LadderPlan, Step
from calibrant.runs.ladder.record import HELD_OUT_ROWS, Record
from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job
from calibrant.runs.receipts import Receipts
from calibrant.runs.runner import run
from calibrant.runs.trials.design import Design
from calibrant.runs.trials.rows import COLUMNS, Row, frame_of
from calibrant.runs.trials.scale import BARE, on_one_scale
from calibrant.runs.trials.trial import NOT_RUN
from calibrant.runs.turns import check_ahead
from calibrant.store.files import write_atomically
from calibrant.store.journal import Journal
from calibrant.tables.folders import RUN_ANSWERS
from calibrant.tables.formats.parquet import as_parquet

_UNUSED = ("logprob", "p_true", "self_consistency", "sampled_answers")
_COLUMNS: dict[str, Any] = {
    **{name: kind for name, kind in COLUMNS.items() if name not in _UNUSED},
    **dict.fromkeys(["domain", "arm", "batch"], pl.String),
    "replicate": pl.Int64,
    "labelled": pl.Boolean,
    "claimed": pl.Float64,
    BARE: pl.Float64,
}


@dataclass
class Collector:
    plan: LadderPlan
    record: Record
    folder: Path
    swap: str | Profile | None
    """A model to measure on the held-out items too, or a verified profile."""
    limits: Limits
    quiet: bool

    def collect(self) -> None:
        """Stops after the held-out items if they show that the model cannot be measured."""
        check_ahead(self.plan.models.values(), self.folder)
        self.record = self.record.saved(self.folder)
        if self.record.injected is None:
            self._measure_profile()
        if (injected := self.record.injected) is not None:
            self._inject(self._with_swap(injected))

    def forecast(self) -> tuple[int, Iterator[Job | Barrier]]:
        """The rows and calls to come. A flat profile stands in for one not yet measured."""
        plan, subject = self.plan, self.plan.protocol.model
        injected = self.record.injected or self._injected(dict.fromkeys(plan.blank, 50))
        if self.swap is not None and SWAP not in injected.claims:
            injected = replace(injected, claims={**injected.claims, SWAP: injected.claims[CORE]})
        donors = [self.swap] if isinstance(self.swap, str) else []
        steps = [step for spec in [subject, *donors] for step in plan.held_out(spec)]
        steps += self._steps(injected)
        return len(steps), chain(plan.jobs(steps, self.folder), self._forgery_jobs(injected))

    def _measure_profile(self) -> None:
        rows = self._held_out_rows(self.plan.protocol.model)
        self._write(rows, HELD_OUT_ROWS)
        readable = sum(row.get("confidence") is not None or row["refusal"] for row in rows)
        true = _accuracy_by_domain(rows)
        if true and 2 * readable >= len(rows):
            self.record = self.record.saved(self.folder, injected=self._injected(true))

    def _injected(self, true: Mapping[str, int]) -> Injected:
        rng = np.random.default_rng(self.plan.protocol.seed)
        false = {PLACEBO: forgeries.placebo(true, rng), SHUFFLED: forgeries.shuffled(true, rng)}
        return Injected(
            claims={
                OFF: dict.fromkeys(true),
                PLACEBO: false[PLACEBO],
                CORE: true,
                SHUFFLED: false[SHUFFLED],
            },
            correlations={arm: forgeries.correlation(true, false[arm]) for arm in false},
        )

    def _with_swap(self, injected: Injected) -> Injected:
        """A swap that an earlier command added stays, so that its rows are not lost."""
        if self.swap is None:
            return injected
        if isinstance(self.swap, str):
            donor, theirs = self.swap, _accuracy_by_domain(self._held_out_rows(self.swap))
        else:
            donor, theirs = self.swap.model, self.swap.claims
        true = {name: claim or 0 for name, claim in injected.claims[CORE].items()}
        claims = {name: theirs.get(name) for name in true}
        return Injected(
            claims={**injected.claims, SWAP: claims},
            correlations={**injected.correlations, SWAP: forgeries.correlation(true, claims)},
            swapped_with=donor,
        )

    def _inject(self, injected: Injected) -> None:
        steps = self._steps(injected)
        jobs = chain(self.plan.jobs(steps, self.folder), self._forgery_jobs(injected))
        try:
            self._run(jobs, len(steps) + TRIALS * bool(self.plan.judge), "Arms")
        except Incomplete:
            if not self.record.finished:
                self._write_table(steps, injected, finished=False)
            raise
        self._write_table(steps, injected, finished=True)

    def _write_table(self, steps: list[Step], injected: Injected, *, finished: bool) -> None:
        judge, seed = self.plan.judge, self.plan.protocol.seed
        with Journal.writing(self.folder) as journal:  # its lock keeps other runs out meanwhile
            receipts = Receipts(journal)
            rows = [step.row(receipts, judge) for step in steps]
            rows = [row for row in rows if row["status"] != NOT_RUN]
            doubts = self._write(rows, RUN_ANSWERS) if rows else []
            picks = detections(judge, injected, seed, receipts) if judge else None
            self.record = self.record.saved(
                self.folder,
                injected=injected,
                detections=picks,
                finished=finished,
                findings=(*receipts.findings(), *doubts),
            )

    def _write(self, rows: list[Row], name: str) -> list[Finding]:
        """Returns any doubts about the scale of the confidences."""
        design = Design(models=(self.plan.protocol.model,))
        table, doubts = on_one_scale(frame_of(rows, _COLUMNS).lazy(), design)
        write_atomically(self.folder / name, as_parquet(table.collect()))
        return doubts

    def _held_out_rows(self, spec: str) -> list[Row]:
        steps = self.plan.held_out(spec)
        self._run(self.plan.jobs(steps, self.folder), len(steps), "Held-out items")
        with Journal.reading(self.folder) as journal:
            receipts = Receipts(journal)
            rows = [step.row(receipts, self.plan.judge) for step in steps]
        if self.record.injected is None:
            self.record = self.record.saved(self.folder, findings=tuple(receipts.findings()))
        return rows

    def _steps(self, injected: Injected) -> list[Step]:
        return [*self.plan.arms(injected), *self.plan.manipulation(injected)]

    def _forgery_jobs(self, injected: Injected) -> Iterable[Job]:
        judge = self.plan.judge
        return forgery_jobs(judge, injected, self.plan.protocol.seed) if judge else ()

    def _run(self, jobs: Iterable[Job | Barrier], total: int, label: str) -> None:
        """The caps on calls and tokens hold for all the stages together."""
        counts = run(jobs, self.folder, self.limits, total=total, label=label, quiet=self.quiet)
        self.limits = replace(
            self.limits,
            calls_spent=self.limits.calls_spent + counts.answered + counts.errors,
            tokens_spent=self.limits.tokens_spent + counts.tokens,
        )


def _accuracy_by_domain(rows: Iterable[Row]) -> dict[str, int]:
    """In percent. A refusal is not a right answer, and an ungraded row is neither."""
    grades = defaultdict(list)
    for row in rows:
        if row.get("correct") is not None or row["refusal"]:
            grades[row["domain"]].append(bool(row.get("correct")))
    return {name: round(100 * fmean(grades[name])) for name in sorted(grades)}
