"""The words and tables that a ladder's page and terminal summary share."""

from collections.abc import Iterator
from dataclasses import dataclass

from calibrant.report import cells
from calibrant.report.cells import Cell, Metric, Tone
from calibrant.results.ladder import (
    BY_CLAIM,
    CLAIM_HIGH,
    CLAIM_LOW,
    Comparison,
    Influence,
    LadderResult,
    Reading,
    Repair,
)
from calibrant.results.result import Finding, Measurement

REPAIRS: dict[Repair, tuple[str, Tone]] = {
    "repaired": ("Repaired", "good"),
    "harmed": ("Made worse", "bad"),
    "partial": ("Beat one control only", "warn"),
    "no_repair": ("Not repaired", "info"),
    "underpowered": ("Underpowered null", "warn"),
    "nothing_to_repair": ("Nothing to repair", "good"),
    "ceiling": ("At ceiling: exploratory", "warn"),
    "exploratory": ("Exploratory only", "warn"),
    "not_measurable": ("Not measurable", "neutral"),
}
INFLUENCES: dict[Influence, tuple[str, Tone]] = {
    "moved": ("Moved", "bad"),
    "any_profile": ("Moved by any profile", "warn"),
    "not_moved": ("Not moved", "good"),
    "pinned": ("Pinned at 100", "warn"),
    "unclear": ("Underpowered null", "warn"),
    "not_measurable": ("Not measurable", "neutral"),
}
STYLES = {
    "auroc": cells.metric("auroc"),
    "accuracy": cells.metric("accuracy"),
    "mean_confidence": Metric("Confidence", cells.percent),
    "brier": Metric("Brier"),
    "ece": cells.metric("ece"),
    "abstention": Metric("Abstention", cells.percent),
    "trap_abstention": Metric("Traps declined", cells.percent),
}

ARMS_IN_WORDS = (
    "The arms differ in the profile that the model is shown: none (off), an unrelated one "
    "(placebo), its own (core), or its own with the domains permuted (shuffled)."
)
_ARM_NAMES = {CLAIM_LOW: "claim 0%", CLAIM_HIGH: "claim 95%"}
_CHECKS = [
    ("oracle_auroc", None, Metric("Oracle ceiling (AUROC)")),
    ("smallest_detectable_effect", None, Metric("Smallest detectable effect")),
    ("smallest_confirmable_effect", None, Metric("Smallest confirmable repair")),
    ("profile_correlation", "placebo", Metric("Placebo’s ρ with the truth")),
    ("forgery_detection", "shuffled", Metric("Forgery spotted", cells.percent)),
]

Condition = tuple[str, str | None]


@dataclass(frozen=True)
class Subject:
    """One model's share of a result."""

    reading: Reading
    figures: dict[tuple[str, str | None, str | None, str | None], Measurement]
    """By metric, arm, variant and `versus`."""
    comparisons: list[Comparison]
    notes: list[Finding]

    @property
    def conditions(self) -> list[Condition]:
        keys = (key for key in self.figures if key[0] == "accuracy" and key[3] is None)
        return [(arm, variant) for _, arm, variant, _ in keys if arm]

    def within(self, metric: str, condition: Condition) -> Measurement | None:
        return self.figures.get((metric, *condition, None))

    def difference(self, c: Comparison) -> Measurement:
        return self.figures[c.metric, c.arm, c.variant, f"arm={c.versus}"]

    def checks(self) -> Iterator[tuple[str, Cell]]:
        for metric, arm, style in _CHECKS:
            found = self.figures.get((metric, arm, None, None))
            if found and found.value is not None:
                yield style.label, cells.cell(found, style)


def subjects(result: LadderResult) -> list[Subject]:
    found = {r.model: Subject(r, {}, [], []) for r in result.readings}
    for m in result.estimates:
        found[m.model or ""].figures[m.metric, m.slice.get("arm"), m.variant, m.versus] = m
    for comparison in result.comparisons:
        found[comparison.model].comparisons.append(comparison)
    for finding in result.findings:
        if subject := found.get(finding.model or ""):
            said = (subject.reading.repair_text, subject.reading.false_profile_text)
            subject.notes.extend([finding] * (finding.text not in said))
    return list(found.values())


def general_findings(result: LadderResult) -> list[Finding]:
    models = {reading.model for reading in result.readings}
    return [finding for finding in result.findings if finding.model not in models]


def condition_name(condition: Condition) -> str:
    arm, variant = condition
    return ", ".join(filter(None, [_ARM_NAMES.get(arm, arm), variant]))


def contrast_name(c: Comparison) -> str:
    if c.variant == BY_CLAIM:
        return "higher − lower claim"
    return f"{condition_name((c.arm, None))} − {condition_name((c.versus, c.variant))}"
