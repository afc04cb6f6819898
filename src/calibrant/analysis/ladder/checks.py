"""What decides whether a subject can be measured, and whether its result can be confirmatory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from calibrant.analysis.ladder.arms import ANSWERED, GRADED, RIGHT, in_arm, oracle_ceiling
from calibrant.analysis.ladder.contrasts import CONTROLS, primary_contrasts
from calibrant.analysis.ladder.rows import ABSTAINED, TRAP, UNREADABLE
from calibrant.batteries.ladder.forgeries import correlation
from calibrant.results.ladder import (
    ARMS,
    CEILING,
    CORE,
    HELD_OUT,
    MOST_CORRELATION,
    MOST_DETECTION,
    OFF,
    PLACEBO,
    SHUFFLED,
    WORTHWHILE,
)
from calibrant.results.wording import counted, exact_percent, percent
from calibrant.stats.clustered import LEAST_BATCHES
from calibrant.stats.estimate import Estimate
from calibrant.tables.answers import Status

Note = tuple[str, str]
"""A finding's code and text."""

_NEEDED = (OFF, PLACEBO, CORE)
_LEAST_VERDICTS = 100


@dataclass(frozen=True)
class Checks:
    rows: pl.DataFrame
    finished: bool
    detection: Estimate | None
    """How often a judge told the true profile from the shuffled one."""

    @property
    def unreadable(self) -> str | None:
        """Why the model's replies give nothing to measure, if that is so."""
        for arm in (*_NEEDED, HELD_OUT):
            why = in_arm(self.rows, arm).filter(~pl.col("trap"))["left_out"]
            where = "on the held-out items" if arm == HELD_OUT else f"in the {arm} arm"
            failed = int((why == Status.PROVIDER_ERROR.value).sum())
            bad = int(why.is_in(UNREADABLE).sum())
            if 2 * (failed + bad) > len(why):
                what = "calls failed" if failed > bad else "replies lacked an answer or confidence"
                return f"{where}, {max(failed, bad):,} of {len(why):,} {what}"
        return None

    @property
    def off_accuracy(self) -> float | None:
        graded = in_arm(self.rows, OFF).filter(GRADED)
        return graded.select(RIGHT.sum()).item() / graded.height if graded.height else None

    @property
    def at_ceiling(self) -> bool:
        return (self.off_accuracy or 0) > CEILING

    @cached_property
    def oracle(self) -> Estimate:
        return oracle_ceiling(self.rows)

    @property
    def placebo_correlation(self) -> float | None:
        return correlation(self._claims(CORE), self._claims(PLACEBO))

    @cached_property
    def demotion(self) -> str | None:
        """Why the two main contrasts are only exploratory, if they are."""
        rho, accuracy = self.placebo_correlation or 0, self.off_accuracy or 0
        if self.at_ceiling:
            return (
                f"with no profile it is right {percent(accuracy, 1)} of the time, above the"
                f" ceiling of {exact_percent(CEILING)}"
            )
        if missing := [arm for arm in _NEEDED if not in_arm(self.rows, arm).height]:
            return f"there is no {missing[0]} arm"
        if abs(rho) >= MOST_CORRELATION:
            return f"the placebo follows the true profile (ρ = {rho:.2f}; limit {MOST_CORRELATION})"
        return self._uneven_losses() if self.finished else "the run is not finished"

    @property
    def forgery_passes(self) -> bool:
        judged = self.detection
        if judged is None or judged.value is None or 0 < judged.n < _LEAST_VERDICTS:
            return False
        return judged.value <= MOST_DETECTION

    def notes(self) -> Iterator[Note]:
        yield from self._profile_notes()
        if (ceiling := self.oracle.value) is not None and ceiling < 0.5 + WORTHWHILE:
            text = (
                f"The oracle ceiling is only {ceiling:.3f}: on these items the domain says little"
                " about which answers are right, so a profile had little to offer. With few items"
                " to a domain, leaving each out pulls this figure down, even below 0.5."
            )
            yield "low_oracle_ceiling", text
        if in_arm(self.rows, SHUFFLED).height:
            yield self._forgery_note()
        main = self.rows.filter(pl.col("arm").is_in(_NEEDED))
        if main.height and main["batch"].n_unique() < LEAST_BATCHES:
            text = (
                f"The two-way check needs a batch column with {LEAST_BATCHES} or more batches, so"
                " the tests are clustered by item alone. Drift between batches would go unseen."
            )
            yield "two_way_unchecked", text
        yield from self._gaps()

    def _claims(self, arm: str) -> dict[str, float]:
        known = in_arm(self.rows, arm).drop_nulls(["domain", "claimed"])
        return dict(known.group_by("domain").agg(pl.col("claimed").median()).iter_rows())

    def _profile_notes(self) -> Iterator[Note]:
        true, placebo = self._claims(CORE), self._claims(PLACEBO)
        if len(set(true.values())) == 1:
            text = (
                "The true profile is the same in every domain, so the placebo and the shuffled"
                " profile say the same as it does. Use questions that the model finds uneven."
            )
            yield "flat_profile", text
        elif not (true and placebo) and in_arm(self.rows, PLACEBO).height:
            text = (
                "The placebo is taken on trust. To check it, give each row its domain and, in a"
                " column claimed, the accuracy that its profile gave that domain."
            )
            yield "placebo_unchecked", text

    def _forgery_note(self) -> Note:
        judged, demoted = self.detection, "so the shuffled arm is exploratory."
        if judged is None:
            return "forgery_unchecked", f"No judge tried to spot the shuffled profile, {demoted}"
        if judged.value is None or 0 < judged.n < _LEAST_VERDICTS:
            few = f"only {counted(judged.n, 'readable verdict')} on the shuffled profile"
            return "forgery_unchecked", f"The judge gave {few}, {demoted}"
        told = (
            f"A judge told the true profile from the shuffled one {percent(judged.value, 1)} of"
            f" the time, against a limit of {exact_percent(MOST_DETECTION)}"
        )
        if self.forgery_passes:
            return "forgery_passed", f"{told}."
        return "forgery_detected", f"{told}, {demoted} The model may have discounted it."

    def _gaps(self) -> Iterator[Note]:
        swing, lost, arm = max((self._swing(a, self._lost(a)), self._lost(a), a) for a in ARMS)
        if swing:
            text = (
                f"{counted(lost, 'row')} of the {arm} arm had no usable confidence or label. At"
                f" worst they would move its AUROC by {swing:.3f}, and no other arm's by more."
            )
            yield "excluded_rows", text

    def _uneven_losses(self) -> str | None:
        """Why a gain may come only from which rows failed, where one arm lost clearly more."""
        for at, control in enumerate(CONTROLS):
            (fewer, other), (more, arm) = sorted((self._lost(a), a) for a in (CORE, control))
            if more - fewer > 2 * (more + fewer) ** 0.5:  # a sign test
                gain = primary_contrasts(self.rows, "exploratory")[at]
                if gain.comparison.significant and 0 < gain.value < self._swing(arm, more - fewer):
                    return (
                        f"{more:,} rows of the {arm} arm had no usable confidence or label, against"
                        f" {fewer:,} of the {other} arm, and that alone could make the gain"
                    )
        return None

    def _lost(self, arm: str) -> int:
        why = in_arm(self.rows, arm).filter(~pl.col("trap"))["left_out"]
        return int((~why.is_in([TRAP, ABSTAINED])).sum())

    def _swing(self, arm: str, lost: int) -> float:
        """How far that many more rows could move an arm's AUROC, at worst."""
        labels = in_arm(self.rows, arm).filter(ANSWERED)["correct"]
        rare, common = sorted([int(labels.sum()), int((~labels).sum())])
        total = rare + common + lost
        most = min(total // 2, rare + lost)  # the split that makes the most pairs
        return 1 - rare * common / (most * (total - most)) if rare else 0.0
