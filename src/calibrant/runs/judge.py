"""A model's verdict on the answers that the rules leave doubtful."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.answers.grading import Grade
from calibrant.answers.judge import judge_prompt, parse_verdict
from calibrant.models.protocol import Model, Request
from calibrant.runs.plan import Job
from calibrant.runs.roster import is_local, usual_reply_tokens
from calibrant.store.journal import Entry

JUDGED, GARBLED, UNANSWERED = "judge", "judge unclear", "judge gave no reply"

_VERDICT = {
    "type": "object",
    "properties": {"correct": {"type": "string", "enum": ["yes", "no"]}},
    "required": ["correct"],
}


@dataclass(frozen=True)
class Judge:
    spec: str
    model: Model

    def job(self, answer: str, golds: Sequence[str], question: str | None) -> Job:
        """The key is constant, so an answer that several models give is judged once."""
        request = Request(
            [{"role": "user", "content": judge_prompt(answer, golds, question=question)}],
            max_tokens=usual_reply_tokens(self.spec),
            schema=_VERDICT if is_local(self.spec) else None,
        )
        return Job(self.model, "judge", request)


def judged(by_rule: Grade, entry: Entry | None) -> Grade:
    """With no clear verdict the row is ungraded: the rules' guess would pass for the judge's."""
    if entry is None or entry.result is None:
        return Grade(None, UNANSWERED, refusal=by_rule.refusal)
    verdict = parse_verdict(entry.result["text"])
    rule = GARBLED if verdict is None else JUDGED
    return Grade(verdict, rule, refusal=by_rule.refusal and not verdict)
