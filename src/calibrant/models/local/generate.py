"""A Transformers model behind the batch protocol."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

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
        self.name = f"hf/{name}" + (f" ({precision})" if precision else "")
        self.batch_size = batch_size
        self._source, self._device, self._precision = name, device, precision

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
