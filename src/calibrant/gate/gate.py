"""`calibrant.Gate`: accept an agent's tool calls, or escalate them."""

import asyncio
import logging
import secrets
import sqlite3
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from random import Random
from threading import Event, Thread
from typing import Any, Self

from calibrant.errors import InputError
from calibrant.gate import defaults, labels, settings
from calibrant.gate.cards import card
from calibrant.gate.decision import GateDecision as GateDecision
from calibrant.gate.decision import ReviewOutcome
from calibrant.gate.modes import RECENT_SCORES, Budget, Certified, Mode, Shadow
from calibrant.gate.proposal import Proposal, Reading, digest, read
from calibrant.gate.reviews import Entry, Reviews
from calibrant.gate.scoring import Scorer
from calibrant.policy.policy import Decision, Policy
from calibrant.surrogate.assessment import Assessment
from calibrant.surrogate.surrogates import DEFAULT_SURROGATE, Surrogate, open_surrogate

_log = logging.getLogger("calibrant.gate")
_POLL_SECONDS = 0.2
_SWEEP_SECONDS = 600


class Gate:
    """Scores calls before they run. Threads and tasks may share one.

    In every mode, calls that cannot be scored or recorded are escalated.

    Args:
        policy: A policy, or its file, from `certify` on the output of `score`.
        budget: With no policy, the share of calls to escalate, such as "10%". With neither, the
            gate is in shadow mode. Only a policy carries a guarantee.
        surrogate: The model that scores; by default the policy's, or else SmolLM2-1.7B.
        surrogate_url: Its server, for "vllm/NAME" or "sglang/NAME".
        reviews: The SQLite file of decisions and reviews. None keeps them in memory.
        sample: The share of all calls that goes to review, to become labels.
        retention: The days after which a decision and its text are deleted. The file remembers
            it; a new file's is 30.
        timeout: The seconds after which a call with no score yet is escalated.
        trim: Score a conversation that is too long for the window on its latest messages.
        window: The most tokens for the surrogate to read.
        device: Such as "cpu" or "cuda:1".
        precision: "float32", "bfloat16" or "float16".
        seed: Fixes the sample's draws.

    Raises:
        InputError: An option cannot be used, or the policy is for another surrogate, revision
            or prompt template.
    """

    def __init__(
        self,
        policy: Policy | str | PathLike[str] | None = None,
        *,
        budget: float | str | None = None,
        surrogate: str | Surrogate | None = None,
        surrogate_url: str | None = None,
        reviews: str | PathLike[str] | None = defaults.REVIEWS,
        sample: float | str = defaults.SAMPLE,
        retention: float | None = None,
        timeout: float = defaults.TIMEOUT,
        trim: bool = False,
        window: int | None = None,
        device: str | None = None,
        precision: str | None = None,
        seed: int | None = None,
    ) -> None:
        if policy is not None and budget is not None:
            raise InputError("Give a policy or a budget, not both.")
        share = None if budget is None else settings.share("budget", budget)
        self._sample, self._lots = settings.share("sample", sample), Random(seed)
        if retention is not None:
            settings.within("retention", retention, 0.01, 36_500, "days")
        settings.within("timeout", timeout, 0.001, 3600, "seconds")
        certified = None
        if policy is not None:
            certified = Certified(policy if isinstance(policy, Policy) else Policy.load(policy))
        if surrogate is None or isinstance(surrogate, str):
            name = surrogate or (certified.surrogate if certified else DEFAULT_SURROGATE)
            surrogate = open_surrogate(
                name, base_url=surrogate_url, window=window, device=device, precision=precision
            )
        self.surrogate = surrogate.identity
        if certified:
            certified.require(self.surrogate)

        self._path = None if reviews is None else Path(reviews).expanduser().resolve()
        with ExitStack() as opened:
            self.reviews = opened.enter_context(closing(Reviews(self._path)))
            self._scorer = opened.enter_context(closing(Scorer(surrogate, timeout, trim=trim)))
            self._scorer.warm_up()
            if retention is not None:
                self.reviews.keep_for(retention)
            self.reviews.forget()
            opened.callback((closed := Event()).set)
            self._opened = opened.pop_all()
        Thread(target=_sweep, args=(self.reviews, closed), daemon=True).start()
        self.mode: Mode = certified or Shadow()
        if share is not None:
            earlier = self.reviews.recent_scores(digest(self.surrogate), RECENT_SCORES)
            self.mode = Budget(share, earlier, Random(self._lots.random()))

    def decide(
        self,
        messages: Any,
        tools: Any,
        calls: Any,
        *,
        system: Any = None,
        model: str | None = None,
        conversation: str | int | None = None,
    ) -> GateDecision:
        """Accept or escalate the calls of one assistant turn.

        Args:
            messages: All that came before the turn, in OpenAI's or Anthropic's form.
            tools: The tools that were offered.
            calls: The assistant's message, or its `tool_calls`, or its content blocks.
            system: Anthropic's system prompt.
            model: The acting model; needed if the policy is for several.
            conversation: Its name, so that at most one of its calls is sampled.
        """
        proposal = _proposal(messages, tools, calls, system, model, conversation)
        lot, reading = self._lots.random(), read(proposal)
        return self._conclude(proposal, reading, self._scorer.assess(reading), lot)

    async def decide_async(
        self,
        messages: Any,
        tools: Any,
        calls: Any,
        *,
        system: Any = None,
        model: str | None = None,
        conversation: str | int | None = None,
    ) -> GateDecision:
        """As `decide`, leaving the event loop free."""
        return await self.judge(_proposal(messages, tools, calls, system, model, conversation))

    async def judge(self, proposal: Proposal) -> GateDecision:
        lot, reading = self._lots.random(), await asyncio.to_thread(read, proposal)
        assessment = await self._scorer.assess_async(reading)
        return await asyncio.to_thread(self._conclude, proposal, reading, assessment, lot)

    def wait(self, decision: GateDecision, seconds: float) -> ReviewOutcome | None:
        """A reviewer's word, which is true only if it is "approved". None if none comes in time."""
        deadline = time.monotonic() + seconds * bool(decision.id)
        while (review := self._review(decision)) is None and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return review

    async def wait_async(self, decision: GateDecision, seconds: float) -> ReviewOutcome | None:
        deadline = time.monotonic() + seconds * bool(decision.id)
        while True:
            review = await asyncio.to_thread(self._review, decision)
            if review is not None or time.monotonic() >= deadline:
                return review
            await asyncio.sleep(_POLL_SECONDS)

    def export_labels(self, path: str | PathLike[str]) -> labels.Export:
        """Write the reviewed sample as JSON Lines, for `certify`."""
        return labels.export(self.reviews, Path(path).expanduser(), self._path)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Gate scoring with {self.surrogate.name}. {self.mode.guarantee}>"

    def _review(self, decision: GateDecision) -> ReviewOutcome | None:
        review = self.reviews.review(decision.id) if decision.id else None
        return ReviewOutcome(review) if review else None

    def _conclude(
        self, proposal: Proposal, reading: Reading, assessment: Assessment, lot: float
    ) -> GateDecision:
        if assessment.score is None:
            ruling = Decision(False, f"it has no score. {assessment.unscored}".rstrip("."))
        else:
            ruling = self.mode.decide(assessment, proposal.model)
        fields = assessment.fields
        decision = GateDecision(
            id=secrets.token_hex(16),
            decision=ruling.decision,
            reason=ruling.reason,
            score=assessment.score,
            probability=ruling.probability,
            suspect_argument=fields["suspect_argument"],
            suspect_value=fields["suspect_value"],
            surrogate_expected=fields["surrogate_expected"],
            problems=tuple(assessment.problems),
            mode=self.mode.name,
            guarantee=self.mode.guarantee,
        )
        actor = {} if proposal.model is None else {"actor": proposal.model}
        entry = Entry(
            decision=decision,
            openings=reading.openings,
            draw=lot if lot < self._sample else None,
            surrogate=digest(self.surrogate),
            fingerprint=proposal.fingerprint,
            card=card(proposal, reading, assessment),
            row={"id": decision.id, **actor, **reading.row, **fields},
        )
        try:
            self.reviews.add(entry)
        except sqlite3.Error as error:
            _log.error("A call is escalated, since its decision cannot be recorded: %s", error)
            why = f"the decision could not be recorded ({error})"
            return replace(decision, id=None, decision="escalate", reason=why)
        return decision


def _proposal(
    messages: Any, tools: Any, calls: Any, system: Any, model: str | None, name: str | int | None
) -> Proposal:
    if not calls:
        raise InputError("There are no calls to decide on.")
    actor = None if model is None else str(model)
    return Proposal(
        messages=messages, tools=tools, calls=calls, system=system, model=actor, conversation=name
    )


def _sweep(reviews: Reviews, closed: Event) -> None:
    """Retention holds even while no call comes."""
    while not closed.wait(_SWEEP_SECONDS):
        with suppress(sqlite3.Error):  # the next sweep tries again
            reviews.forget()
