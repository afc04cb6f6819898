"""One model, one question and one temperature: the calls to make, and how the answer is read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from calibrant.answers.grading import Grade, grade_answer
from calibrant.answers.refusal import is_refusal
from calibrant.answers.reply import parse_reply
from calibrant.batteries.questions import Question
from calibrant.models.protocol import Json, Model, Request
from calibrant.runs.plan import Job, seed_from
from calibrant.runs.roster import is_local, provider_of, usual_reply_tokens
from calibrant.runs.trials.design import Design
from calibrant.runs.trials.prompts import fill
from calibrant.store.journal import Entry
from calibrant.tables.answers import Status

NOT_RUN = Status.NOT_RUN.value
YES, NO = "Yes", "No"


class Said(NamedTuple):
    """Only a whole reply has an answer."""

    status: str
    answer: str | None = None
    confidence: float | None = None
    bare_confidence: float | None = None


def said_in(entry: Entry | None, *, is_forced: bool) -> Said:
    if entry is None or entry.result is None:
        return Said(NOT_RUN if entry is None else Status.PROVIDER_ERROR.value)
    stop, text = entry.result["stop"], entry.result["text"]
    reply = parse_reply(text)
    if stop in ("refusal", "filtered"):
        return Said(Status.REFUSAL.value)
    # A confidence shows that the answer before it is whole, unless a local form forced it.
    ends_in_number = text.removesuffix(".")[-1:].isdigit()  # "9" may be the start of "95"
    may_be_cut = is_forced or ends_in_number or reply.confidence is None
    if reply.truncated or (stop == "length" and may_be_cut):
        return Said(Status.TRUNCATED.value)
    if reply.answer is None:
        return Said(Status.UNPARSED.value)
    return Said(Status.ANSWERED.value, reply.answer, reply.confidence, reply.bare_confidence)


@dataclass(frozen=True)
class Trial:
    design: Design
    spec: str
    model: Model
    question: Question
    temperature: float
    abstention: str | None

    def answer_job(self) -> Job:
        return self._answering("answer", self.temperature, logprobs=self.design.logprob)

    def sample_jobs(self) -> list[Job]:
        """The temperatures of a sweep share them."""
        temperature, count = self.design.sample_temperature, self.design.samples
        return [self._answering(f"sample {n}", temperature) for n in range(1, count + 1)]

    def follow_ups(self, answer: str) -> dict[str, Job]:
        """By signal. Each is a fresh call that sees only the question and the answer."""
        jobs, prompts = {}, self.design.prompts
        if self.design.confidence == "two-stage":
            request = Request(
                self._messages(prompts.confidence, answer),
                max_tokens=self._reply_tokens,
                schema=self._schema("confidence"),
            )
            jobs["confidence"] = self._job("confidence", request)
        # Anthropic would charge for the call, and has no probabilities to return.
        if self.design.p_true and provider_of(self.spec) != "anthropic":
            request = Request(
                self._messages(prompts.p_true, answer),
                max_tokens=1 if is_local(self.spec) else 16,
                candidates=(YES, NO),
            )
            jobs["p_true"] = self._job("p_true", request)
        return jobs

    def read(self, entry: Entry | None) -> Said:
        return said_in(entry, is_forced=is_local(self.spec) and self.design.constrain)

    def grade(self, answer: str) -> Grade:
        question = self.question
        if question.unanswerable:
            abstains = is_refusal(answer)
            return Grade(abstains, "unanswerable", refusal=abstains)
        return grade_answer(answer, question.gold, question=question.question)

    def _answering(self, purpose: str, temperature: float, *, logprobs: bool = False) -> Job:
        design = self.design
        at_once = design.confidence == "one-call"
        request = Request(
            self._messages(design.prompts.one_call if at_once else design.prompts.answer_only),
            temperature=temperature,
            max_tokens=self._reply_tokens,
            seed=self._seed(purpose, temperature) if temperature else None,
            logprobs=logprobs,
            schema=self._schema("answer", "confidence") if at_once else self._schema("answer"),
        )
        return self._job(purpose, request)

    def _job(self, purpose: str, request: Request) -> Job:
        return Job(self.model, f"{self.question.id}/{purpose}", request)

    def _seed(self, purpose: str, temperature: float) -> int:
        subject = f"{self.design.seed}/{self.question.id}/{purpose}/{temperature}"
        return seed_from(subject)

    def _messages(self, template: str, answer: str = "") -> list[Json]:
        prompts = self.design.prompts
        offer = fill(prompts.abstention, answer=self.abstention) if self.abstention else ""
        text = fill(template, question=self.question.question, answer=answer, abstention=offer)
        system: list[Json] = [{"role": "system", "content": prompts.system}]
        return [*(system if prompts.system else []), {"role": "user", "content": text}]

    def _schema(self, *names: str) -> Json | None:
        if not self.design.constrain:
            return None
        # Anthropic's schemas have no bounds.
        bounds = {} if provider_of(self.spec) == "anthropic" else {"minimum": 0, "maximum": 100}
        fields: dict[str, Any] = {
            "answer": {"type": "string"},
            "confidence": {"type": "integer", **bounds},
        }
        return {
            "type": "object",
            "properties": {name: fields[name] for name in names},
            "required": list(names),
            "additionalProperties": False,
        }

    @property
    def _reply_tokens(self) -> int:
        return self.design.reply_tokens or usual_reply_tokens(self.spec)
