"""A surrogate: one step in, its assessment out. Each kind is also a model for the runner."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any

from calibrant.errors import InputError
from calibrant.models.extras import require_extra
from calibrant.models.protocol import RequestFailed
from calibrant.surrogate.assessment import Assessment, Identity, assessed, settled
from calibrant.surrogate.evidence import Evidence, Inquiry
from calibrant.surrogate.forms import step_of
from calibrant.surrogate.rewrite import Rewrite
from calibrant.surrogate.step import Step

if TYPE_CHECKING:
    from calibrant.models.local.scorer import LocalScorer
    from calibrant.surrogate.reader import Reader

DEFAULT_SURROGATE = "hf/HuggingFaceTB/SmolLM2-1.7B-Instruct"


class Surrogate(ABC):
    """Creating one is quick. `identity` loads the tokenizer, and the first step the weights.

    Call it from one thread at a time.
    """

    def __init__(self, provider: str, source: str, window: int | None) -> None:
        self._provider, self._source, self._window = provider, source, window

    @cached_property
    def reader(self) -> "Reader":
        from calibrant.surrogate.reader import Reader

        return Reader(self._source, self._window)

    @cached_property
    def identity(self) -> Identity:
        reader = self.reader
        name = f"{self._provider}/{reader.source}"
        return Identity(name, reader.revision, reader.prompter.template_hash)

    @cached_property
    def name(self) -> str:
        """For the journal: everything that changes the evidence."""
        return " ".join([*self.identity, f"window={self.reader.window}", self._setting()])

    def assess(self, messages: Any, tools: Any, calls: Any, *, system: Any = None) -> Assessment:
        """Judge proposed calls, given in OpenAI's or Anthropic's form, as JSON or SDK objects.

        Raises `InputError` for what is in neither form. A step that the surrogate cannot read,
        such as one too long for its window, gives an assessment with no score and a reason.
        A server's faults are raised, as those of `models.protocol`, and are not retried.
        """
        return self.assess_step(step_of(messages, tools, calls, system=system))

    def assess_step(self, step: Step) -> Assessment:
        try:
            return settled(step, self.identity) or assessed(step, self._weigh(step), self.identity)
        except RequestFailed as failure:
            return Assessment(self.identity, unscored=str(failure))

    @abstractmethod
    def _weigh(self, step: Step) -> Evidence: ...

    @abstractmethod
    def _setting(self) -> str: ...


class LocalSurrogate(Surrogate):
    """In this process. `source` is a folder, or a Hugging Face name and optional `@revision`."""

    batch_size = 1

    def __init__(
        self,
        source: str,
        *,
        window: int | None = None,
        device: str | None = None,
        precision: str | None = None,
    ) -> None:
        super().__init__("hf", source, window)
        self._device, self._precision = device, precision

    @cached_property
    def scorer(self) -> "LocalScorer":
        from calibrant.models.local.loading import load
        from calibrant.models.local.scorer import LocalScorer

        return LocalScorer(load(self.reader.pinned, device=self._device, precision=self._precision))

    def unload(self) -> None:
        """Free the weights and the cached contexts. The next step loads them again."""
        self.__dict__.pop("scorer", None)

    def complete_batch(self, steps: Sequence[Step]) -> Sequence[Evidence | RequestFailed]:
        outcomes: list[Evidence | RequestFailed] = []
        for step in steps:
            try:
                outcomes.append(self._weigh(step))
            except RequestFailed as failure:
                outcomes.append(failure)
        return outcomes

    def _weigh(self, step: Step) -> Evidence:
        inquiry = Inquiry(step, self.reader)
        rewrite = Rewrite(step, self.reader, inquiry, self.scorer.score(inquiry.continuations))
        while rewrite.continuations:
            rewrite.extend(self.scorer.score(rewrite.continuations))
        return rewrite.evidence

    def _setting(self) -> str:
        from calibrant.models.local.loading import best_device, best_precision

        return self._precision or best_precision(self._device or best_device())


class ServedSurrogate(Surrogate):
    """On a vLLM or SGLang server. Only its tokenizer and chat template are loaded here."""

    def __init__(self, provider: str, source: str, base_url: str, window: int | None) -> None:
        from calibrant.models.served import SERVERS

        super().__init__(provider, source, window)
        self._scorer = SERVERS[provider](source.partition("@")[0], base_url)

    async def complete(self, step: Step) -> Evidence:
        inquiry = Inquiry(step, self.reader)
        scores = await self._scorer.fetch(inquiry.continuations)
        rewrite = Rewrite(step, self.reader, inquiry, scores)
        while rewrite.continuations:
            rewrite.extend(await self._scorer.fetch(rewrite.continuations))
        return rewrite.evidence

    async def disconnect(self) -> None:
        await self._scorer.disconnect()

    def _weigh(self, step: Step) -> Evidence:
        async def once() -> Evidence:
            try:
                return await self.complete(step)
            finally:
                await self.disconnect()

        # In a thread of its own, since the caller's may be running an event loop.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, once()).result()

    def _setting(self) -> str:
        return self._scorer.url


def open_surrogate(
    spec: str = DEFAULT_SURROGATE,
    *,
    base_url: str | None = None,
    window: int | None = None,
    device: str | None = None,
    precision: str | None = None,
) -> LocalSurrogate | ServedSurrogate:
    """`hf/NAME` runs in this process; `vllm/NAME` and `sglang/NAME` on the server at `base_url`."""
    provider, _, source = spec.strip().partition("/")
    provider = provider.lower()
    if not source or provider not in ("hf", "vllm", "sglang"):
        raise InputError(
            f"{spec!r} cannot be a surrogate, which must score text that it did not write. Name it "
            f"hf/NAME, as in {DEFAULT_SURROGATE}, or vllm/NAME or sglang/NAME with --surrogate-url."
        )
    require_extra("local" if provider == "hf" else "api,local", spec)
    if provider == "hf":
        if base_url:
            raise InputError(f"{spec} runs in this process. For a server, use vllm/ or sglang/.")
        return LocalSurrogate(source, window=window, device=device, precision=precision)
    if not base_url:
        raise InputError(f"{spec} needs its server's address. Give it with --surrogate-url.")
    if device or precision:
        raise InputError(f"The server decides how {spec} runs. Leave out --device and --precision.")
    return ServedSurrogate(provider, source, base_url, window)
