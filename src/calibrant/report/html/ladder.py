"""The report of `calibrant ladder`."""

from collections.abc import Iterator, Sequence

from calibrant.report import cells
from calibrant.report import ladder as words
from calibrant.report.cells import Cell, Grid, p_text
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html import common
from calibrant.report.html.blocks import Block, Figure, KeyFigures, Notes, Prose, Table
from calibrant.report.html.page import Page, Section
from calibrant.report.ladder import INFLUENCES, REPAIRS, STYLES, Subject
from calibrant.results.ladder import CLAIMS, OFF, Influence, Injected, LadderResult, Repair

_TITLES: dict[Repair, str] = {
    "repaired": "Its own profile repaired the model’s confidence",
    "harmed": "Its own profile made the model’s confidence worse",
    "partial": "No repair is confirmed: the profile beat only one control",
    "no_repair": "Its own profile did not repair the model’s confidence",
    "underpowered": "No repair is shown, and the test is underpowered",
    "nothing_to_repair": "The model’s confidence needed no repair",
    "ceiling": "The items are too easy to test a repair",
    "exploratory": "No repair can be confirmed from these rows",
    "not_measurable": "A repair is not measurable",
}
_LEADS: dict[Influence, str] = {
    "moved": "A false profile moved it.",
    "any_profile": "It shifted under true and false profiles alike, and was not shown to follow "
    "their claims.",
    "not_moved": "A false profile did not move it.",
    "pinned": "Its confidence is pinned at 100, so a false profile had nothing to shift.",
    "unclear": "Whether a false profile moves it is not settled.",
    "not_measurable": "The effect of a false profile is not measurable.",
}
_METHODS = (
    "Each item is asked in four arms that differ only in one slot of the prompt. The placebo has "
    "the same level as the model’s own profile. AUROC is of answered rows that are not traps.",
    "The confirmatory contrasts are core − placebo and core − off in AUROC, on the items that both "
    "arms answered. One is significant if p is under 0.05 after Holm’s correction, both clustered "
    "by item and clustered by item and batch. A repair needs both. Intervals are 95%, clustered by "
    "item, and not corrected. The tests of false profiles are one further Holm family.",
    "The oracle ceiling is the AUROC of each domain’s accuracy with the item left out: what a "
    "profile alone could give. The smallest detectable effect is 2.8 standard errors, where one "
    "uncorrected contrast has 80% power. The smallest confirmable repair has at least that for the "
    "whole rule.",
)


def ladder_page(result: LadderResult) -> Page:
    subjects = words.subjects(result)
    first, several = subjects[0].reading, len(subjects) > 1
    title, lead = _TITLES[first.repair], _LEADS[first.false_profile]
    if several:
        repaired = sum(r.repair == "repaired" for r in result.readings)
        moved = sum(r.false_profile == "moved" for r in result.readings)
        title = f"A repair is confirmed for {repaired:,} of {len(subjects):,} models"
        lead = f"A false profile was shown to move {moved:,} of them."
    sections = [
        Section(
            each.reading.model if several else "Evidence",
            [*(_answers(each) if several else ()), *_evidence(each, number)],
        )
        for number, each in enumerate(subjects, 1)
    ]
    return Page(
        subject=f"Calibrant ladder of {f'{len(subjects):,} models' if several else first.model}",
        title=title,
        lead=lead,
        tone="neutral" if several else REPAIRS[first.repair][1],
        headline=[_overview(subjects)] if several else _answers(subjects[0]),
        sections=[
            *sections,
            Section("What each arm claimed", _profiles(result.injected) if result.injected else []),
            common.findings_section(words.general_findings(result), name_models=True),
            common.methods_section(result, *_METHODS),
        ],
    )


def _answers(subject: Subject) -> list[Block]:
    r, checks = subject.reading, list(subject.checks())
    said = Notes([("True profile:", r.repair_text), ("False profile:", r.false_profile_text)])
    return [said, KeyFigures(checks)] if checks else [said]


def _overview(subjects: Sequence[Subject]) -> Table:
    rows = [
        [
            Cell(r.model),
            *(Cell(w, tone=t) for w, t in (REPAIRS[r.repair], INFLUENCES[r.false_profile])),
        ]
        for r in (subject.reading for subject in subjects)
    ]
    return Table(["Model", "True profile", "False profile"], rows)


def _evidence(subject: Subject, number: int) -> Iterator[Block]:
    yield Prose(words.ARMS_IN_WORDS)
    yield from common.findings("Checks", subject.notes, name_models=False)
    yield from _figures(subject, number)
    if subject.conditions:
        rows = [
            [
                Cell(words.condition_name(each)),
                *(cells.cell(subject.within(name, each), style) for name, style in STYLES.items()),
            ]
            for each in subject.conditions
        ]
        labels = [style.label for style in STYLES.values()]
        yield from common.table(Grid(["Arm", *labels], rows), common.INTERVALS)
    contrasts = [
        [
            Cell(words.contrast_name(c), c.standing),
            Cell(STYLES[c.metric].label),
            cells.cell(subject.difference(c), STYLES[c.metric]),
            *(Cell(p_text(p)) for p in (c.p, c.p_holm, c.p_two_way)),
            Cell("significant", tone="info") if c.significant else Cell("–"),
        ]
        for c in subject.comparisons
    ]
    if contrasts:
        columns = ["Contrast", "Of", "Difference", "p", "p (Holm)", "Two-way", "Result"]
        note = "Two-way is p (Holm) again, with batches clustered as well as items."
        yield Table(columns, contrasts, numeric=range(2, 6), note=note)


def _figures(subject: Subject, number: int) -> Iterator[Figure]:
    gains = [
        Point(name, "", found, cells.tip(name, found))
        for c in subject.comparisons
        if c.metric == "auroc"
        for name, found in [(words.contrast_name(c), subject.difference(c))]
    ]
    if any(point.estimate.value is not None for point in gains):
        yield Figure(
            name=f"ladder-contrasts-{number}",
            title="What each profile did to AUROC",
            spec=interval_plot(gains, axis_title="Difference", reference=0),
            caption="Paired differences, with 95% intervals. A repair has the first two above 0.",
        )
    stated = [
        Point(variant or "all items", name, found, cells.tip(name, found))
        for arm, variant in subject.conditions
        if arm in CLAIMS and (found := subject.within("mean_confidence", (arm, variant)))
        for name in [words.condition_name((arm, None))]
    ]
    if any(point.estimate.value is not None for point in stated):
        yield Figure(
            name=f"ladder-manipulation-{number}",
            title="Confidence under a false claim",
            spec=interval_plot(stated, axis_title="Mean confidence", percent=True),
            caption="The same items under each claim, with the item’s topic named and unnamed.",
        )


def _profiles(injected: Injected) -> list[Block]:
    arms = [arm for arm in injected.claims if arm != OFF]
    rows = [
        [Cell(name), *(_claim(injected.claims[arm].get(name)) for arm in arms)]
        for name in injected.claims[OFF]
    ]
    rhos = (injected.correlations.get(arm) for arm in arms)
    rows.append(
        [Cell("ρ with core"), *(Cell("–" if r is None else cells.decimal(r)) for r in rhos)]
    )
    note = f"The swap is the profile of {injected.swapped_with}." if injected.swapped_with else ""
    return common.table(Grid(["Domain", *arms], rows, title="Each domain"), note)


def _claim(claim: int | None) -> Cell:
    return Cell("–" if claim is None else f"{claim}%")
