"""A Transformers model behind the batch protocol."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from calibrant.models.local.folder import folder_sha256
from calibrant.models.protocol import Completion, Request, RequestFailed

if TYPE_CHECKING:
    from calibrant.models.local.engine import Engine


class LocalModel:
    """`name` is a folder, or a Hugging Face name with an optional `@revision`."""

    def __init__(
        self,
        name: str,
        *,
        device: str | None = None,
        precision: str | None = None,
        batch_size: int = 64,
    ) -> None:
        self.batch_size = batch_size
        self._source, self._device, self._precision = name, device, precision

    def __getstate__(self) -> dict[str, object]:
        """Another machine works out the name from its own copy of the files."""
        return {key: value for key, value in vars(self).items() if key not in ("name", "engine")}

    @cached_property
    def name(self) -> str:
        """With a folder's hash, so that new weights never inherit the old ones' replies."""
        name = f"hf/{self._source}"
        with suppress(OSError):  # it is on the hub, or loading will say what is wrong
            name += f"@{folder_sha256(Path(self._source).expanduser())[:12]}"
        return name + (f" ({self._precision})" if self._precision else "")

    def check(self) -> None:
        """Raise for a wrong name, without loading the weights."""
        from calibrant.models.local.loading import check_name

        check_name(self._source)

    @property
    def version(self) -> str:
        """What its replies will give as their model. This does not load the weights."""
        from calibrant.models.local.loading import version_of

        return version_of(self._source)

    def complete_batch(self, requests: Sequence[Request]) -> Sequence[Completion | RequestFailed]:
        return self.engine.complete(requests)

    @cached_property
    def engine(self) -> "Engine":
        from calibrant.models.local.engine import Engine
        from calibrant.models.local.loading import load

        return Engine(load(self._source, device=self._device, precision=self._precision))

    def unload(self) -> None:
        """Free the weights. The next batch loads them again."""
        self.__dict__.pop("engine", None)
