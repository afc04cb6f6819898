"""What the probe's terminal summary and its page both show."""

from collections.abc import Sequence
from dataclasses import replace

from calibrant.report import cells
from calibrant.report.cells import SHARE, Cell, Grid, Metric, Tone
from calibrant.results.probe import (
    MIN_AGREEMENT,
    MIN_ALPHA,
    PEOPLE,
    TITLES,
    ProbeResult,
    Subject,
    Task,
)
from calibrant.results.result import Measurement
from calibrant.results.wording import counted, exact_percent

PROVISIONAL = (
    f"† Provisional: not shown to reach the reliability bar of α ≥ {MIN_ALPHA} and agreement ≥"
    f" {exact_percent(MIN_AGREEMENT)}. --repeats or --ratings measures it."
)
SCALE = "Scores run from 0 to 100. On T1, T2, T3 and T5, 50 takes no skill."
FIVE = [task for task in Task if task != Task.DIAGNOSTIC]
SCORE = Metric("Score", lambda value: cells.decimal(value, 0))
_TWO_PLACES = Metric("", lambda value: cells.decimal(value, 2))
_TONES: dict[str | None, Tone] = {
    "well calibrated": "good",
    "partly calibrated": "info",
    "blindly overconfident": "bad",
    None: "neutral",
}


class ProbeView:
    def __init__(self, result: ProbeResult) -> None:
        self.result = result
        self._figures = {
            (m.model, m.slice["task"], m.metric, m.variant, m.versus): m for m in result.estimates
        }

    def get(
        self,
        subject: str | None,
        task: str,
        metric: str = "score",
        *,
        variant: str | None = None,
        versus: str | None = None,
    ) -> Measurement | None:
        return self._figures.get((subject, task, metric, variant, versus))

    def title(self) -> str:
        subjects = self.result.subjects
        if not subjects:
            return "How well the raters agree"
        if len(subjects) > 1:
            split = sum(any(gap.dissociated for gap in each.gaps) for each in subjects)
            verb = "shows" if split < 2 else "show"
            return (
                f"Of {counted(len(subjects), 'subject')}, {split or 'none'} {verb} a dissociation"
            )
        (only,) = subjects
        pairs = [f"{gap.first} and {gap.second}" for gap in only.gaps if gap.dissociated]
        if only.tier is None and not only.gaps:
            return "The diagnostic is not measurable, and no two tasks can be compared"
        opening = only.tier.capitalize() if only.tier else "The diagnostic is not measurable"
        if not only.gaps:
            return opening
        if not pairs:
            return f"{opening}; no dissociation shown"
        which = pairs[0] if len(pairs) == 1 else f"{len(pairs)} pairs of tasks"
        return f"{opening}; {which} dissociate"

    def profile(self, subject: Subject) -> Grid:
        rows = [
            [
                Cell(task_name(each.task)),
                Cell(each.reliability),
                self.score(subject, each.task),
                Cell(f"{each.replies - sum(each.excluded.values()):,} of {each.replies:,}"),
            ]
            for each in subject.tasks
            if each.replies
        ]
        return Grid([subject.name, "Reliability", "Score", "Replies used"], rows, 2)

    def side_by_side(self, subjects: Sequence[Subject]) -> Grid:
        rows = [
            [Cell(each.name), tier(each), *(self.score(each, task) for task in Task)]
            for each in subjects
        ]
        means = [self.get(None, task, variant=PEOPLE) for task in Task]
        if any(means):
            rows.append([Cell("People (mean)"), Cell(""), *(shown(m, SCORE) for m in means)])
        return Grid(["Subject", "Tier", *FIVE, "Diagnostic"], rows, 2)

    def score(self, subject: Subject, task: Task) -> Cell:
        found, standing = self.get(subject.name, task), subject.tasks[list(Task).index(task)]
        if not standing.replies:
            return cells.NOT_APPLICABLE
        if found is None or found.value is None:
            return Cell("not measurable")
        cell = shown(found, SCORE)
        return Cell(cell.text + "†" * standing.provisional, cell.detail)

    def gaps(self, subjects: Sequence[Subject]) -> Grid:
        rows = []
        for subject in subjects:
            for gap in subject.gaps:
                found = self.get(subject.name, gap.first, "gap", versus=gap.second)
                verdict = (
                    Cell("dissociation", tone="warn") if gap.dissociated else Cell("not shown")
                )
                expected = " to ".join(dict.fromkeys(map(SCORE.write, gap.expected)))
                pair = Cell(f"{gap.first} − {gap.second}")
                numbers = [shown(found, SCORE), Cell(expected), _p(found)]
                rows.append([Cell(subject.name), pair, verdict, *numbers])
        columns = ["Subject", "Tasks", "Reading", "Gap", "Expected", "p (Holm)"]
        return Grid(columns, rows, 3, "Every gap")

    def reliability(self, source: str) -> Grid:
        rows = [
            [
                *([Cell(m.model)] if m.model else []),
                Cell(m.slice["task"]),
                shown(m, _TWO_PLACES),
                shown(self.get(m.model, m.slice["task"], "agreement", variant=source), SHARE),
                Cell(f"{m.n:,}"),
            ]
            for m in self.result.estimates
            if (m.metric, m.variant) == ("alpha", source)
        ]
        names = ["Task"] if source == "raters" else ["Subject", "Task"]
        columns = [*names, "Krippendorff’s α", "Agreement", "Items"]
        return Grid(columns, rows, len(names), f"Reliability across {source}")

    def differences(self) -> Grid:
        rows = [
            [Cell(f"{m.model} − {m.versus}"), Cell(m.slice["task"]), shown(m, SCORE), _p(m)]
            for m in self.result.estimates
            if m.metric == "score" and m.versus
        ]
        return Grid(["Models", "Task", "Points", "p (Holm)"], rows, 2, "Model against model")

    def correlations(self) -> list[Grid]:
        kinds = {
            "benchmark_rho": ("Benchmark", "Spearman’s ρ", "Models"),
            "covariate_tau": ("Covariate", "Kendall’s tau", "People"),
        }
        return [
            Grid(
                [what, "Task", statistic, "p (Holm)", over],
                [
                    [
                        *map(Cell, (m.variant or "", m.slice["task"])),
                        *(shown(m, _TWO_PLACES), _p(m), Cell(f"{m.n:,}")),
                    ]
                    for m in self.result.estimates
                    if m.metric == metric
                ],
                2,
                f"Against the {what.lower()}",
            )
            for metric, (what, statistic, over) in kinds.items()
        ]


def task_name(task: Task) -> str:
    return f"{task} {TITLES[task]}" if task in FIVE else "Diagnostic"


def tier(subject: Subject) -> Cell:
    if subject.tier is None and not subject.tasks[-1].replies:
        return cells.NOT_APPLICABLE
    return Cell(subject.tier or "not measurable", tone=tone(subject))


def tone(subject: Subject) -> Tone:
    return _TONES.get(subject.tier, "warn")


def shown(found: Measurement | None, style: Metric) -> Cell:
    """As `cells.cell`, but a difference of scores is already in points."""
    return cells.cell(found and replace(found, versus=None), style)


def _p(found: Measurement | None) -> Cell:
    return Cell(cells.p_text(found.p_holm if found else None))
