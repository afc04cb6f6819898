"""How hard a run may push, and how much it may spend. None of this changes a reply."""

from dataclasses import dataclass

from calibrant.errors import InputError

MOST_CONCURRENCY = 1000


@dataclass(frozen=True, kw_only=True)
class Limits:
    concurrency: int = 8
    """The most calls in flight to each remote model."""
    max_calls: int | None = None
    """The most requests to start this time. Their retries are not counted."""
    max_tokens: int | None = None
    """A request starts only if its estimated prompt and longest reply still fit under this."""
    attempts: int = 6
    first_delay: float = 0.5
    """Seconds before the first retry. Each further one waits twice as long."""
    longest_wait: float = 300.0
    """A `Retry-After` beyond this many seconds stops the run."""

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= MOST_CONCURRENCY:
            raise InputError(
                f"Concurrency must be from 1 to {MOST_CONCURRENCY}, not {self.concurrency}."
            )
        if min(self.max_calls or 0, self.max_tokens or 0) < 0:
            raise InputError("A cap on calls or tokens cannot be negative.")
