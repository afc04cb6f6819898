"""One request through the proxy: ruling on the calls of its reply, and feeding scores back."""

import asyncio
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from calibrant.gate.decision import GateDecision, ReviewOutcome
from calibrant.gate.desk import Desk
from calibrant.gate.proposal import Proposal, openings
from calibrant.gate.proxy import calls as wire
from calibrant.models.protocol import Json
from calibrant.results.wording import printable
from calibrant.surrogate.feedback import note, with_note

_NOT_A_FUNCTION = "Only a call to a named function can be scored."
_LONGEST_DETAIL = 200


@dataclass(frozen=True)
class Ruling:
    decision: GateDecision
    review: ReviewOutcome | None = None

    @property
    def releases(self) -> bool:
        return self.decision.accepted or self.review == "approved"

    @property
    def notice(self) -> str:
        """What the agent gets in place of calls that are held."""
        decision = self.decision
        said = [f"The tool call was held and did not run, because {decision.reason}."]
        details = [f"{problem}." for problem in decision.problems[:3]]
        if decision.suspect_argument:
            details.insert(0, f"Least trusted: {decision.suspect_argument}.")
        said += [printable(detail[:_LONGEST_DETAIL]) for detail in details]
        is_rejected = self.review == "rejected"
        said.append("A reviewer rejected it." if is_rejected else "No reviewer has approved it.")
        return f"[Calibrant] {' '.join(said)}"

    @property
    def fields(self) -> Json:
        """For a program to tell a held call from any other text."""
        return {**asdict(self.decision), "review": self.review}


@dataclass(frozen=True)
class Turn:
    desk: Desk
    request: Json
    conversation: str | None
    wait: float

    async def rule(self, fields: Json) -> Ruling:
        """On the calls of one choice."""
        calls = wire.listed(fields)
        functions = list(map(wire.as_function, calls))
        offered = [self.request.get(kind) or [] for kind in ("tools", "functions")]
        model = self.request.get("model")
        proposal = Proposal(
            messages=self.request.get("messages"),
            tools=[tool for each in offered if isinstance(each, list) for tool in each],
            calls=functions if all(functions) else calls,
            model=None if model is None else str(model),
            conversation=self.conversation,
            fault=None if all(functions) else _NOT_A_FUNCTION,
            fingerprint=wire.fingerprint(self._key, calls),
            waits=self.wait,
        )
        decision = await self.desk.decide(proposal)
        if decision.accepted:
            return Ruling(decision)
        return Ruling(decision, await self.desk.gate.wait_async(decision, self.wait))

    async def with_feedback(self) -> Json | None:
        """The request with each scored call's score after its result, if it has any such."""
        results: dict[int, str] = {}
        answered = None
        for at, message in enumerate(self._messages):
            if not isinstance(message, dict):
                continue
            if message.get("role") == "assistant":
                answered = wire.fingerprint(self._key, wire.listed(message))
            elif message.get("role") in ("tool", "function") and answered:
                results[at] = answered
        if not results:
            return None
        scores = await asyncio.to_thread(self.desk.gate.reviews.scores, results.values())
        messages = list(self._messages)
        for at, score in zip(results, scores, strict=True):
            content = messages[at].get("content")
            if score is not None and isinstance(content, str | list | None):
                messages[at] = {**messages[at], "content": with_note(content, note(score))}
        return {**self.request, "messages": messages}

    @property
    def _messages(self) -> list[Any]:
        messages = self.request.get("messages")
        return messages if isinstance(messages, list) else []

    @cached_property
    def _key(self) -> str:
        return openings(self._messages, self.conversation)[0]
