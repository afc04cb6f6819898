"""Every decision, and the queue of those that wait for a reviewer."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from calibrant.gate.database import connect
from calibrant.gate.decision import GateDecision, Review
from calibrant.models.protocol import Json

Queue = Literal["held", "sampled"]
_WAITING: dict[Queue, str] = {
    "held": "escalated AND review IS NULL",
    "sampled": "draw IS NOT NULL AND review IS NULL",
}
# Someone may be waiting for the newest held call. Labels are of use only in the order drawn.
_ORDER: dict[Queue, str] = {"held": "DESC", "sampled": "ASC"}
_ADD = """
INSERT INTO decisions
(id, at, conversation, escalated, draw, score, surrogate, fingerprint, decision, card, row)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
_BEGUN = """
SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM decisions WHERE conversation = value)
ORDER BY key LIMIT 1
"""
_GIVE_WAY = """
UPDATE decisions SET draw = NULL, row = CASE WHEN escalated THEN row END
WHERE conversation = ? AND draw > ?
"""


@dataclass(frozen=True, kw_only=True)
class Entry:
    decision: GateDecision
    openings: Sequence[str]
    """The call joins the conversation that has one of these names, or begins one under the last."""
    draw: float | None
    """The call's lot, if it was drawn for the sample. A conversation's lowest lot stands."""
    surrogate: str
    fingerprint: str | None
    card: Json
    """What the review page shows at first."""
    row: Json
    """What is exported, once it has a label."""


class Reviews:
    """Threads and processes may share the file. A write is on disk when its method returns."""

    def __init__(self, path: Path | None) -> None:
        self._database, self._turn = connect(path), Lock()

    def close(self) -> None:
        with self._turn:
            self._database.close()

    def add(self, entry: Entry) -> None:
        decision, draw, database = entry.decision, entry.draw, self._database
        with self._turn, database:
            database.execute("BEGIN IMMEDIATE")
            begun = database.execute(_BEGUN, (json.dumps(entry.openings),)).fetchone()
            conversation = begun[0] if begun else entry.openings[-1]
            if draw is not None:
                database.execute(_GIVE_WAY, (conversation, draw))
                rival = "SELECT 1 FROM decisions WHERE conversation = ? AND draw IS NOT NULL"
                draw = None if database.execute(rival, (conversation,)).fetchone() else draw
            is_for_review = draw is not None or not decision
            row = json.dumps({"item": conversation, **entry.row}) if is_for_review else None
            facts = (decision.id, time.time(), conversation, not decision, draw)
            origin = (decision.score, entry.surrogate, entry.fingerprint)
            texts = (json.dumps(asdict(decision)), json.dumps(entry.card), row)
            database.execute(_ADD, (*facts, *origin, *texts))

    def settle(self, name: str, review: Review) -> Review | None:
        """The review that stands, which is the first. None if no such call went to review."""
        with self._turn, self._database:
            self._database.execute(
                "UPDATE decisions SET review = ?, reviewed_at = ?"
                " WHERE id = ? AND review IS NULL AND row IS NOT NULL",
                (review, time.time(), name),
            )
        return self.review(name)

    @property
    def retention(self) -> float:
        """In days. It is the file's own, so that one process never cuts another's short unasked."""
        return float(self._one("SELECT days FROM retention"))

    def keep_for(self, days: float) -> None:
        with self._turn, self._database:
            self._database.execute("UPDATE retention SET days = ?", (days,))

    def forget(self) -> None:
        """Overwrite whatever is past the retention, in the file and in its log."""
        with self._turn:
            with self._database:
                query = "DELETE FROM decisions WHERE at < ? - 86400 * (SELECT days FROM retention)"
                gone = self._database.execute(query, (time.time(),)).rowcount
            if gone:
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def review(self, name: str) -> Review | None:
        found: Review | None = self._one("SELECT review FROM decisions WHERE id = ?", name)
        return found

    def decision(self, name: str) -> Json | None:
        """With its review."""
        found = self._all("SELECT decision, review FROM decisions WHERE id = ?", name)
        return {**json.loads(found[0][0]), "review": found[0][1]} if found else None

    def row(self, name: str) -> Json | None:
        found = self._one("SELECT row FROM decisions WHERE id = ?", name)
        return json.loads(found) if found else None

    def count(self, queue: Queue) -> int:
        return int(self._one(f"SELECT count(*) FROM decisions WHERE {_WAITING[queue]}"))

    def totals(self) -> tuple[int, int]:
        """How many calls there are, and in how many conversations."""
        found = self._all("SELECT count(*), count(DISTINCT conversation) FROM decisions")
        return tuple(found[0])

    def waiting(self, queue: Queue, limit: int) -> list[Json]:
        found = self._all(
            f"SELECT at, decision, card FROM decisions WHERE {_WAITING[queue]}"
            f" ORDER BY number {_ORDER[queue]} LIMIT ?",
            limit,
        )
        return [{"at": at, **json.loads(said), **json.loads(card)} for at, said, card in found]

    def sample(self) -> list[tuple[Json, Review | None]]:
        """In the order drawn."""
        query = "SELECT row, review FROM decisions WHERE draw IS NOT NULL ORDER BY number"
        return [(json.loads(row), review) for row, review in self._all(query)]

    def recent_scores(self, surrogate: str, limit: int) -> list[float]:
        """Oldest first."""
        found = self._all(
            "SELECT score FROM decisions WHERE surrogate = ? AND score IS NOT NULL"
            " ORDER BY number DESC LIMIT ?",
            surrogate,
            limit,
        )
        return [score for (score,) in reversed(found)]

    def scores(self, fingerprints: Iterable[str]) -> list[float | None]:
        query = "SELECT score FROM decisions WHERE fingerprint = ? ORDER BY number DESC LIMIT 1"
        return [self._one(query, each) for each in fingerprints]

    def _one(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self._all(query, *values)), None)

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._turn:
            return self._database.execute(query, values).fetchall()
