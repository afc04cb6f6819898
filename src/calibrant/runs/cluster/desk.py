"""What outlives a worker: which work it had begun, and what it had finished."""

from collections import Counter
from typing import NamedTuple


class Piece(NamedTuple):
    """The requests from `start` up to `stop` in one batch."""

    batch: int
    start: int
    stop: int


class Desk:
    """Ray repeats a dead worker's whole parcel, without limit. This makes that safe and finite."""

    def __init__(self) -> None:
        self._begun: Counter[Piece] = Counter()
        self._finished: set[Piece] = set()
        self._uncollected: list[tuple[Piece, bytes]] = []

    def begin(self, piece: Piece) -> int | None:
        """How many workers have died on this piece, or None if it is finished."""
        if piece in self._finished:
            return None
        self._begun[piece] += 1
        return self._begun[piece] - 1

    def finish(self, piece: Piece, outcomes: bytes) -> None:
        if piece not in self._finished:
            self._finished.add(piece)
            self._uncollected.append((piece, outcomes))

    def collect(self) -> list[tuple[Piece, bytes]]:
        collected, self._uncollected = self._uncollected, []
        return collected
