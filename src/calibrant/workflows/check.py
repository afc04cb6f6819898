"""`calibrant.check`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rich.console import RenderableType

from calibrant.analysis.check import check_answers, lacks_signal
from calibrant.analysis.requirements import Requirement
from calibrant.policy.policy import Policy
from calibrant.policy.rule import BINDINGS, Term
from calibrant.report.html.check import check_page
from calibrant.report.html.page import Page
from calibrant.report.terminal.check import check_summary
from calibrant.results.certify import POOLED, CheckResult
from calibrant.tables.answers import Answers
from calibrant.tables.kept import rereadable
from calibrant.tables.peek import peek, present
from calibrant.tables.read import Data, read_answers
from calibrant.tables.roles import PROBABILITIES, SELF_CONSISTENCY, NoSuchColumn
from calibrant.tables.signals import CONFIDENCE
from calibrant.workflows.options import StrPath, as_list
from calibrant.workflows.outputs import Outputs

_REQUIRABLE = dict.fromkeys(["accepted_error", "coverage", "missing_signal"], (0.0, 1.0))
_INFERRED = [(0, 1), (0, 100)]


class PolicyCheck(Outputs, CheckResult):
    """Whether a policy's guarantee is holding, and whether its scores have moved."""

    def _page(self) -> Page:
        return check_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return check_summary(self)


def check(
    policy: Policy | StrPath,
    data: Data,
    *,
    map: Mapping[str, str] | None = None,
    scale: str | Mapping[str, str] | None = None,
    require: str | Sequence[str] | None = None,
    seed: int = 0,
) -> PolicyCheck:
    """Apply a policy to new answers: with labels, test its guarantee; always, compare its scores.

    Args:
        policy: A policy, or the path of one.
        data: A path, a pandas or Polars frame, or several of them, with a row for each answer.
        map: The column that fills a role, such as `{"correct": "passed"}`.
        scale: The confidence's scale, where it is not the policy's; or a mapping, by signal.
        require: Conditions such as "accepted_error<=5%", which set `passed`.
        seed: Fixes which row stands for an item that has several.

    Raises:
        InputError: The policy cannot be read, or was made for other signals or models.
    """
    requirements = [Requirement.parse(text, _REQUIRABLE) for text in as_list(require)]
    policy = policy if isinstance(policy, Policy) else Policy.load(policy)
    answers = _read(policy, rereadable(data), map or {}, scale)
    result = check_answers(policy, answers, seed=seed)
    figures = [replace(each, model=each.model or POOLED) for each in result.estimates]
    models = [each.model or POOLED for each in result.checks if each.signal]
    judged = [finding for each in requirements for finding in each.judge(figures, models)]
    return PolicyCheck(**vars(replace(result, findings=[*result.findings, *judged])))


def _read(
    policy: Policy, data: Data, columns: Mapping[str, str], scale: str | Mapping[str, str] | None
) -> Answers:
    """With those of the policy's signals that the input has: one model's log may need only some."""
    terms = {term.name: term for rule in policy.rules for term in rule.signals}
    tables = peek(data, [*terms, *(term.column for term in terms.values())], columns)
    stated = terms.get(CONFIDENCE)
    if stated and all(present([table], [stated.column]) for table in tables):
        # The certified column, even where another is the plainer candidate for the role.
        columns = {CONFIDENCE: stated.column, **columns}
    declared = {CONFIDENCE: scale} if isinstance(scale, str) else scale or {}
    count_mates = any(rule.mates for rule in policy.rules)
    # These two can also be worked out from the replies, which only reading them will show.
    names = [n for n in terms if n in (CONFIDENCE, SELF_CONSISTENCY) or present(tables, [n])]
    while names or count_mates:
        try:
            return read_answers(
                data,
                signals=names,
                by=present(tables, BINDINGS),
                columns=columns,
                scale={name: s for name in names if (s := _scale(terms[name]))} | {**declared},
                texts=("answer", "question") if count_mates else (),
            )
        except NoSuchColumn as error:
            if error.name not in names:
                raise
            names.remove(error.name)
    raise lacks_signal(next(iter(terms)))


def _scale(term: Term) -> str | None:
    """None where the new data shows its own scale, which may well differ from the old."""
    if term.scale is None or (
        term.name in (CONFIDENCE, *PROBABILITIES) and term.scale in _INFERRED
    ):
        return None
    return "-".join(f"{end:f}" for end in term.scale)
