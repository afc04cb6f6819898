"""Options' log-probabilities from a local model, behind the batch protocol."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from calibrant.answers.logprobs import continuation_start
from calibrant.models.local.generate import LocalModel
from calibrant.models.options import OptionRequest, OptionScores
from calibrant.models.protocol import ModelUnusable, RequestFailed
from calibrant.models.scoring import Continuation, shared_length

if TYPE_CHECKING:
    from calibrant.models.local.scorer import LocalScorer

LEAD = "Answer:"
"""Opens the reply, so that what comes next is an option and not a preamble."""

# A token attends to a whole tree, mask and all, so a larger one costs more than it shares.
_TREE_TOKENS = 384
_CACHE_BYTES = 32 * 1024**2


class OptionModel:
    """Uses the weights of `model`, which may write replies in the same run."""

    batch_size = 200

    def __init__(self, model: LocalModel) -> None:
        self._model = model

    @property
    def name(self) -> str:
        return self._model.name

    def complete_batch(
        self, requests: Sequence[OptionRequest]
    ) -> Sequence[OptionScores | RequestFailed]:
        outcomes: dict[int, OptionScores | RequestFailed] = {}
        asked = {}
        for at, request in enumerate(requests):
            try:
                asked[at] = self._continuations(request)
            except RequestFailed as failure:
                outcomes[at] = failure
        for group in _groups(asked):
            scores = iter(self._scorer.score([each for at in group for each in asked[at]]))
            for at in group:
                sums = [math.fsum(token.logprob for token in next(scores)) for _ in asked[at]]
                outcomes[at] = self._outcome(asked[at], sums)
        return [outcomes[at] for at in range(len(requests))]

    def unload(self) -> None:
        self.__dict__.pop("_scorer", None)
        self._model.unload()

    def context(self, prompt: str) -> str:
        """The text that the options follow."""
        rendered = self._model.engine.chat.render([{"role": "user", "content": prompt}])
        return rendered + " " * rendered.endswith(":") + LEAD

    @cached_property
    def _scorer(self) -> "LocalScorer":
        from calibrant.models.local.scorer import LocalScorer

        return LocalScorer(self._model.engine.loaded, cache_bytes=_CACHE_BYTES)

    def _continuations(self, request: OptionRequest) -> list[Continuation]:
        chat, loaded = self._model.engine.chat, self._model.engine.loaded
        if request.prompt is None:
            start = [self._first_token()]
            found = [Continuation(start, chat.encode(chat.defuse(o))) for o in request.options]
        else:
            text = self.context(request.prompt)
            context = chat.encode(text)
            # Options are tokenised after the lead alone: no token reaches back across a word.
            lead, found = chat.encode(f" {LEAD}"), []
            for option in request.options:
                whole = chat.encode(f" {LEAD} {chat.defuse(option)}")
                at = continuation_start(lead, whole)
                found.append(Continuation(context[: len(context) + at - len(lead)], whole[at:]))
        longest = max(len(each.context) + len(each.tokens) for each in found)
        if loaded.window and longest > loaded.window:
            raise RequestFailed(f"{longest:,} tokens do not fit in the model's {loaded.window:,}.")
        return found

    def _first_token(self) -> int:
        tokenizer = self._model.engine.loaded.tokenizer
        for token in (tokenizer.bos_token_id, tokenizer.eos_token_id):
            if token is not None:
                return int(token)
        raise ModelUnusable(f"{self.name} has no token with which to start a text.")

    def _outcome(
        self, continuations: Sequence[Continuation], logprobs: Sequence[float]
    ) -> OptionScores | RequestFailed:
        if not all(map(math.isfinite, logprobs)):
            return RequestFailed("The logits overflowed. Use float32.")
        loaded, read = self._model.engine.loaded, sorted(each.whole for each in continuations)
        return OptionScores(
            logprobs=logprobs,
            model=f"{loaded.name}@{loaded.revision}",
            precision=loaded.precision,
            tokens_sha256=hashlib.sha256(repr(read).encode()).hexdigest(),
            input_tokens=max(map(len, read)),
        )


def _groups(asked: Mapping[int, Sequence[Continuation]]) -> Iterator[list[int]]:
    """Like requests together, and cut where the next one shares little with the last."""
    wholes = {at: [each.whole for each in some] for at, some in asked.items()}
    group: list[int] = []
    size, last = 0, [-1]
    for at in sorted(wholes, key=wholes.__getitem__):
        first = wholes[at][0]
        is_new = shared_length([last, first]) < 0.6 * len(first)
        if size > (_TREE_TOKENS if is_new else 3 * _TREE_TOKENS):
            yield group
            group, size = [], 0
        group.append(at)
        for whole in wholes[at]:
            size, last = size + len(whole) - 1 - shared_length([last, whole]), whole
    if group:
        yield group
