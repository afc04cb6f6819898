"""`calibrant.audit`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rich.console import RenderableType

from calibrant.analysis.alternatives import WEAK, Invocation, suggest
from calibrant.analysis.audit import audit_answers
from calibrant.analysis.requirements import Requirement
from calibrant.report.html.audit import audit_page
from calibrant.report.html.page import Page
from calibrant.report.terminal.audit import audit_summary
from calibrant.results.audit import AuditResult, Verdict
from calibrant.results.result import Finding
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import DEFAULT_RESAMPLES
from calibrant.tables.answers import Answers
from calibrant.tables.kept import rereadable
from calibrant.tables.peek import paths, peek
from calibrant.tables.read import Data, read_answers
from calibrant.tables.signals import CONFIDENCE
from calibrant.tables.spare import spare_columns
from calibrant.workflows.options import as_list, error_limit, slicings_from
from calibrant.workflows.outputs import Outputs

REQUIRABLE = {name: m.limits for name, m in METRICS.items()} | {"certified_coverage": (0.0, 1.0)}


class Audit(Outputs, AuditResult):
    """Whether each model's confidence can be trusted: verdicts, estimates and curves."""

    def _page(self) -> Page:
        return audit_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return audit_summary(self, width)


def audit(
    data: Data,
    *,
    by: str | Sequence[str] | None = None,
    signal: str | Sequence[str] | None = None,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    max_error: float | str = 0.05,
    require: str | Sequence[str] | None = None,
    versus: str | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> Audit:
    """Say whether each model's confidence can be trusted, and where to gate on it.

    Args:
        data: A path, a pandas or Polars frame, or several of them, with a row for each answer.
        by: Columns to slice by, each in turn. "domain+year" crosses two.
        signal: Columns to audit in place of the confidence; higher must mean more trustworthy.
        map: The column that fills a role, such as `{"correct": "passed"}`.
        scale: The confidence's scale, such as "1-10"; or a mapping from signals to theirs.
        max_error: The error to certify among accepted answers: 0.05 or "5%".
        require: Conditions such as "auroc>=0.7", which set `passed`.
        versus: The model, signal or "column=value" that the others are compared with.
        resamples: Draws behind each bootstrap interval.
        seed: Fixes every random choice.

    Raises:
        InputError: The data or an option cannot be used; the message says where and why.
    """
    data, limit = rereadable(data), error_limit(max_error)
    requirements = [Requirement.parse(text, REQUIRABLE) for text in as_list(require)]
    slicings = slicings_from(by)
    columns = [name for slicing in slicings for name in slicing]
    answers = read_answers(data, signals=as_list(signal), by=columns, columns=map, scale=scale)
    result = audit_answers(
        answers, slicings=slicings, max_error=limit, versus=versus, resamples=resamples, seed=seed
    )
    judged = [
        f for each in requirements for f in each.judge(result.estimates, result.rows_by_model)
    ]
    asked = Invocation(
        files=paths(data),
        signals=as_list(signal),
        map=map or {},
        scale=_scale_by_signal(scale, answers),
        seed=seed,
    )
    better = alternatives(data, answers, result.verdicts, limit, asked)
    return Audit(**vars(replace(result, findings=[*result.findings, *better, *judged])))


def alternatives(
    data: Data, answers: Answers, verdicts: Sequence[Verdict], max_error: float, asked: Invocation
) -> list[Finding]:
    """Only a weak verdict is worth a second look at the input."""
    if not any(verdict.code in WEAK for verdict in verdicts):
        return []
    tables = peek(data, [*asked.signals, *answers.slices], asked.map)
    has_mates = len(verdicts) > 1 and "item_code" in answers.frame
    spare = spare_columns(tables, answers.sources, asked.map, with_answers=has_mates)
    return suggest(answers, verdicts, max_error, spare, asked)


def _scale_by_signal(scale: str | Mapping[str, str] | None, answers: Answers) -> Mapping[str, str]:
    """A bare scale would also fall on any column that a suggested command adds."""
    if not isinstance(scale, str):
        return scale or {}
    names = [signal.name for signal in answers.signals]
    return dict.fromkeys([CONFIDENCE] if CONFIDENCE in names else names, scale)
