"""The gate as the service uses it: with a limit on waiting calls, and with metrics."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from calibrant.gate.decision import GateDecision
from calibrant.gate.gate import Gate
from calibrant.gate.proposal import Proposal
from calibrant.gate.refusal import Refusal

_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 60)
_TENTHS = [tenth / 10 for tenth in range(11)]


class Desk:
    """Used from the event loop's thread only."""

    def __init__(self, gate: Gate, max_queue: int) -> None:
        self.gate, self._max_queue, self._queued = gate, max_queue, 0
        self.registry = own = CollectorRegistry()
        self._decisions = Counter("calibrant_decisions", "Decisions.", ["decision"], registry=own)
        self._unscored = Counter("calibrant_unscored", "Escalated with no score.", registry=own)
        self._scores = Histogram("calibrant_score", "Scores.", buckets=_TENTHS, registry=own)
        self._seconds = Histogram(
            "calibrant_decision_seconds", "Time to a decision.", buckets=_SECONDS, registry=own
        )
        self.refusals = Counter("calibrant_refusals", "Requests refused.", ["status"], registry=own)
        for decision in ("accept", "escalate"):
            self._decisions.labels(decision)
        queue = Gauge("calibrant_queue_depth", "Calls waiting for a score.", registry=own)
        queue.set_function(lambda: self._queued)
        due = Gauge("calibrant_reviews_due", "Calls waiting for review.", ["queue"], registry=own)
        due.labels("held").set_function(lambda: gate.reviews.count("held"))
        due.labels("sampled").set_function(lambda: gate.reviews.count("sampled"))

    def require_room(self) -> None:
        if self._queued >= self._max_queue:
            why = f"The queue for the surrogate is at its limit of {self._max_queue:,} calls."
            raise Refusal(429, "queue_full", why)

    async def decide(self, proposal: Proposal) -> GateDecision:
        self.require_room()
        started = time.perf_counter()
        self._queued += 1
        try:
            decision = await self.gate.judge(proposal)
        finally:
            self._queued -= 1
        self._seconds.observe(time.perf_counter() - started)
        self._decisions.labels(decision.decision).inc()
        if decision.score is None:
            self._unscored.inc()
        else:
            self._scores.observe(decision.score)
        return decision
