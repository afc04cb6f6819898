"""How hard a run may push, where, and how much it may spend. None of this changes a reply."""

import re
from dataclasses import dataclass

from calibrant.errors import InputError
from calibrant.models.extras import require_extra

MOST_CONCURRENCY = 1000
_RAY_ADDRESS = re.compile(r"local|auto|([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")


@dataclass(frozen=True, kw_only=True)
class Limits:
    concurrency: int = 8
    """The most calls in flight to each remote model."""
    max_calls: int | None = None
    """The most requests to start this time. Their retries are not counted."""
    max_tokens: int | None = None
    """A request starts only if its estimated prompt and longest reply still fit under this."""
    ray: str | None = None
    """Where local models compute: None for this process; or "local", "auto" or a Ray head."""
    calls_spent: int = 0
    tokens_spent: int = 0
    """By this command's earlier stages. They count against the caps."""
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
        if self.ray is not None:
            if not _RAY_ADDRESS.fullmatch(str(self.ray)):
                raise InputError(
                    f"--ray takes local, auto or the head's HOST:PORT, not {self.ray!r}."
                    " For a cluster, run this command on one of its machines."
                )
            require_extra("ray", "--ray")
