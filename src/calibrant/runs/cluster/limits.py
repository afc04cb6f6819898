"""Where a run's local models compute."""

import re
from dataclasses import dataclass
from importlib.util import find_spec

from calibrant.errors import InputError
from calibrant.runs.limits import Limits


@dataclass(frozen=True, kw_only=True)
class ClusterLimits(Limits):
    ray: str | None = None
    """None for this process; or "local", "auto" or a Ray head's HOST:PORT."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ray is None:
            return
        if not re.fullmatch(r"local|auto|([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", str(self.ray)):
            raise InputError(
                f"--ray takes local, auto or the head's HOST:PORT, not {self.ray!r}."
                " For a cluster, run this command on one of its machines."
            )
        if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
            raise InputError(
                '--ray needs the ray extra. In Calibrant\'s folder, run: pip install ".[ray]"'
            )
