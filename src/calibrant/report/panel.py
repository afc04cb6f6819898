"""A panel's figures by name, and the sentences that the terminal and the page both use."""

from collections import Counter
from collections.abc import Iterator, Sequence

from calibrant.report import cells
from calibrant.report.cells import SHARE, Metric, Tone, capital, inline
from calibrant.report.index import Index
from calibrant.results.panel import AGREEMENT, BestPanel, Fifth, Outcome, PanelResult
from calibrant.results.result import Finding, Measurement, Slice
from calibrant.results.wording import counted, percent

LIFT = Metric("Lift", lambda value: f"{value:.2f}×")

_FIRST = ("incomplete_runs", "members_left_out", "agreement_misleads", "one_id_many_questions")
_TONES: dict[Outcome, Tone] = {
    "better": "good",
    "worse": "bad",
    "unclear": "neutral",
    "not_compared": "neutral",
}


def words(signal: str) -> str:
    return {"self_consistency": "self-consistency"}.get(signal, signal.replace("_", " "))


class PanelView:
    def __init__(self, result: PanelResult) -> None:
        self.result = result
        self._index = Index(result)
        self.whole = None if len(result.members) > 1 else result.members[0]
        """The `model` of the headline figures."""
        self.graded = self.get("accuracy", self.whole) is not None

    def get(
        self,
        metric: str,
        model: str | None = None,
        variant: str | None = None,
        *,
        signal: str | None = None,
        versus: str | None = None,
        slice_: Slice | None = None,
    ) -> Measurement | None:
        """Of the panel's signal, unless another is named."""
        signal = signal or self.result.signal
        return self._index.get(model, signal, metric, variant, versus=versus, within=slice_)

    def own(self, model: str | None, variant: str | None = None) -> Measurement | None:
        own = self.result.own_signal
        return self.get("auroc", model, variant, signal=own) if own else None

    def gain(self, model: str | None, variant: str | None = None) -> Measurement | None:
        own = self.result.own_signal
        return self.get("auroc", model, variant, versus=own) if own else None

    def all_of(self, metric: str, sliced_by: str) -> list[Measurement]:
        return [m for m in self.result.estimates if m.metric == metric and sliced_by in m.slice]

    def members(self) -> list[str]:
        """Where the panel does least for a member first, so that no cut hides a failure."""

        def gain(member: str) -> float:
            found = self.gain(member) or self.get("auroc", member)
            return 2 if found is None or found.value is None else found.value

        return sorted(self.result.members, key=gain)

    def outcome(self, member: str) -> tuple[str, Tone]:
        outcome = self.result.outcomes[member]
        winner = self.result.signal if outcome == "better" else self.result.own_signal or ""
        said = {"unclear": "no clear winner", "not_compared": "–"}.get(outcome, words(winner))
        return said, _TONES[outcome]

    def title(self) -> tuple[str, Tone]:
        result, signal = self.result, capital(words(self.result.signal))
        if not self.graded:
            return f"{signal} is scored; judging it needs labels", "neutral"
        tally, own = Counter(result.outcomes.values()), words(result.own_signal or "")
        if tally["not_compared"] == len(result.members):
            return f"{signal} has an AUROC of {_short(self.get('auroc', self.whole))}", "info"
        if not tally["better"] and not tally["worse"]:
            return f"{signal} is not clearly better or worse than {own}", "neutral"
        verb, count = (
            ("beats", tally["better"]) if tally["better"] else ("loses to", tally["worse"])
        )
        title = f"{signal} {verb} {own}"
        if len(result.members) > 1:
            title += f" for {count:,} of {len(result.members):,} members"
        if tally["better"] and tally["worse"]:
            return f"{title}, and loses for {tally['worse']:,}", "warn"
        return title, "good" if tally["better"] else "bad"

    def lead(self) -> str:
        calls = self.result.extra_calls
        what = (
            f"Agreement counts the mates, out of {calls:,}, that gave an equivalent answer"
            if self.result.signal == AGREEMENT
            else "Self-consistency is the share of an item’s other samples that are equivalent"
        )
        return f"{what}. It reads no label, and costs {counted(calls, 'extra call')} per answer."

    def split_findings(self) -> tuple[list[Finding], list[Finding]]:
        """Those that change how every figure should be read, and the rest."""
        found = self.result.findings
        return [f for f in found if f.code in _FIRST], [f for f in found if f.code not in _FIRST]

    def worth(self) -> Iterator[str]:
        """What agreement buys, and what gets past it."""
        backed, unbacked = (
            self.get("accuracy", None, v) for v in ("a_mate_agrees", "no_mate_agrees")
        )
        if _defined(lift := self.get("lift")):
            yield (
                f"An answer is right {_short(backed, SHARE)} of the time when a mate agrees, and "
                f"{_short(unbacked, SHARE)} when none does: a lift of {inline(lift, LIFT)}."
            )
        elif lift:
            yield f"The lift is undefined: it {lift.reason}."
        for variant, rule in self.flag_rules():
            caught = self.get("confident_errors_flagged", None, variant)
            stopped = self.get("right_answers_flagged", None, variant)
            if _defined(caught) and _defined(stopped):
                yield (
                    f"Escalating when {rule} catches {_short(caught, SHARE)} of confident errors, "
                    f"and stops {_short(stopped, SHARE)} of right answers."
                )
        if _defined(alike := self.get("all_agree", self.whole)):
            mean, entropy = (
                self.get(m, self.whole) for m in ("mean_self_consistency", "mean_entropy")
            )
            yield f"Mean self-consistency is {inline(mean)}; mean entropy, {inline(entropy)} nats."
            yield f"For {inline(alike, SHARE)} of the answers, every other sample agrees."

    def flag_rules(self) -> Sequence[tuple[str | None, str]]:
        if self.result.extra_calls == 1:
            return [(None, "the mate disagrees")]
        return [(None, "any mate disagrees"), ("no_mate_agrees", "no mate agrees")]

    def unanimity(self) -> Iterator[str]:
        if _defined(unanimous := self.get("unanimous")):
            yield f"All members give the same answer on {inline(unanimous, SHARE)} of items."
        if _defined(unseen := self.get("wrong_when_unanimous")):
            yield (
                f"It is wrong on {inline(self.get('shared_wrong'), SHARE)} of items, or "
                f"{_short(unseen, SHARE)} of the unanimous ones. Agreement cannot see those errors."
            )

    def leaked(self) -> Iterator[str]:
        if auroc := self.get("auroc", None, "label_leaking"):
            lift = inline(self.get("lift", None, "label_leaking"), LIFT)
            yield f"With the label-leaking coding: pooled AUROC {inline(auroc)}, lift {lift}."

    def held_out(self, best: BestPanel, metric: str) -> list[Measurement | None]:
        """For the panel, for the single model, and their difference."""
        return [
            self.get(metric, best.lead, "held_out_panel"),
            self._index.get(best.alone, self.result.own_signal, metric, "held_out_alone"),
            self.get(metric, best.lead, "held_out_panel", versus=best.alone),
        ]

    def advice(self, best: BestPanel) -> str:
        own = self.result.own_signal
        alone = f"{best.alone} alone" + (f" on its {words(own)}" if own else "")
        extra = counted(len(best.mates), "extra call")
        return {
            "better": f"For {extra} per answer, the best panel beats using {alone}.",
            "worse": f"Use the best member instead: {alone} does better, with one call.",
            "unclear": f"For {extra} per answer, the best panel is no clear gain on using {alone}.",
            "not_compared": f"No held-out item is shared with {best.alone}, the best member.",
        }[best.outcome]


def fifth_name(fifth: Fifth) -> str:
    return {1: "1, hardest", 5: "5, easiest"}.get(fifth.number, str(fifth.number))


def fifth_range(fifth: Fifth) -> str:
    low, high = percent(fifth.lowest), percent(fifth.highest)
    return low if low == high else f"{low}–{high}"


def _defined(measurement: Measurement | None) -> bool:
    return measurement is not None and measurement.value is not None


def _short(measurement: Measurement | None, style: Metric | None = None) -> str:
    return cells.cell(measurement, style).text
