"""Scores given tokens in one pass over their tree, and keeps contexts for the next time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch

from calibrant.models.local.loading import Loaded
from calibrant.models.local.passes import TokenTree, can_pack
from calibrant.models.scoring import Continuation, Scores, TokenScore, shared_length

CACHE_BYTES = 2 * 1024**3

_MOST_BRANCHING = 4096
"""Tokens of a tree outside its first sequence. Attention and memory grow with the whole tree."""
_MOST_PREFIXES = 64


@dataclass(frozen=True, eq=False)
class _Prefix:
    tokens: list[int]
    states: list[tuple[torch.Tensor, torch.Tensor]]
    """Keys and values, by layer."""

    @property
    def size(self) -> int:
        return sum(keys.nbytes + values.nbytes for keys, values in self.states)


class LocalScorer:
    """Call it from one thread at a time. Cached contexts never take more than `cache_bytes`."""

    def __init__(self, loaded: Loaded, *, cache_bytes: int = CACHE_BYTES) -> None:
        self._loaded, self._cache_bytes = loaded, cache_bytes
        self._packs = can_pack(loaded)
        self._prefixes: list[_Prefix] = []
        """The oldest first."""

    @property
    def cached_bytes(self) -> int:
        return sum(prefix.size for prefix in self._prefixes)

    def forget(self) -> None:
        self._prefixes.clear()

    @torch.inference_mode()
    def score(self, continuations: Sequence[Continuation]) -> Scores:
        """Put first the one whose context is likeliest to come again: it may be cached."""
        if not self._packs:
            return [self._score_alone(each) for each in continuations]
        return [scores for group in _groups(continuations) for scores in self._score_tree(group)]

    def _score_tree(self, continuations: Sequence[Continuation]) -> Scores:
        tree = self._resume(continuations)
        scores = tree.score(continuations)
        if kept := tree.take_trunk(continuations[0].whole[:-1], self._cache_bytes):
            self._prefixes.append(kept)
        while self.cached_bytes > self._cache_bytes or len(self._prefixes) > _MOST_PREFIXES:
            del self._prefixes[0]
        return scores

    def _resume(self, continuations: Sequence[Continuation]) -> "_ScoringTree":
        tree, trunk = _ScoringTree(self._loaded), continuations[0].whole
        if self._prefixes:
            best = max(self._prefixes, key=lambda each: shared_length([each.tokens, trunk]))
            length = shared_length([best.tokens, trunk])
            if length > 0.9 * len(best.tokens):
                self._prefixes.remove(best)  # the new context is about to take its place
            for each in continuations:
                # Logits are not cached, so a position that needs them is computed again.
                if len(each.context) <= length and trunk[: len(each.context)] == [*each.context]:
                    length = len(each.context) - 1
            tree.start_from(best, length)
        return tree

    def _score_alone(self, continuation: Continuation) -> list[TokenScore]:
        """For architectures that a mask cannot steer, such as recurrent ones."""
        network, count = self._loaded.network, len(continuation.tokens)
        tokens = torch.tensor([continuation.whole[:-1]], device=network.device)
        logits = network(tokens, use_cache=False, logits_to_keep=count).logits[0, -count:]
        return _read(logits, list(range(count)), list(continuation.tokens))


class _ScoringTree(TokenTree):
    """Used once: started from a cached prefix, scored, and stripped of its first sequence."""

    def start_from(self, prefix: _Prefix, length: int) -> None:
        self._nodes = {(at - 1, token): at for at, token in enumerate(prefix.tokens[:length])}
        self._depths = list(range(length))
        for layer, (keys, values) in enumerate(prefix.states if length else ()):
            self._cache.update(keys[:, :, :length], values[:, :, :length], layer)

    def score(self, continuations: Sequence[Continuation]) -> Scores:
        # The last token is predicted, and never read.
        growth = self._insert([each.whole[:-1] for each in continuations])
        edges = [
            list(zip(path[-len(each.tokens) :], each.tokens, strict=True))
            for path, each in zip(growth.paths, continuations, strict=True)
        ]
        predicts: dict[int, set[int]] = defaultdict(set)
        for node, token in chain.from_iterable(edges):
            predicts[node].add(token)
        found: dict[tuple[int, int], TokenScore] = {}
        for wanted, logits in self._forward(growth, np.array(sorted(predicts))):
            rows = [row for row, node in enumerate(wanted) for _ in predicts[node]]
            asked = [(node, token) for node in wanted for token in predicts[node]]
            scores = _read(logits, rows, [token for _, token in asked])
            found.update(zip(asked, scores, strict=True))
        return [[found[edge] for edge in some] for some in edges]

    def take_trunk(self, tokens: list[int], most_bytes: int) -> _Prefix | None:
        """As much of the first sequence as fits. Each layer is freed as soon as it is copied."""
        layers = self._cache.layers
        size = sum(layer.keys.nbytes + layer.values.nbytes for layer in layers)
        length = min(len(tokens), most_bytes * len(self._depths) // size)
        states = []
        while layers:
            layer = layers.pop(0)
            states.append((layer.keys[:, :, :length].clone(), layer.values[:, :, :length].clone()))
        return _Prefix(tokens[:length], states) if length else None


def _groups(continuations: Sequence[Continuation]) -> Iterator[list[Continuation]]:
    group: list[Continuation] = []
    branching = 0
    for each in continuations:
        if group:
            whole = each.whole
            shared = max(shared_length([whole, other.whole]) for other in (group[0], group[-1]))
            branching += len(whole) - shared
            if branching > _MOST_BRANCHING:
                yield group
                group, branching = [], 0
        group.append(each)
    if group:
        yield group


def _read(logits: torch.Tensor, rows: list[int], tokens: list[int]) -> list[TokenScore]:
    logprobs = logits.float().log_softmax(-1)
    highest, likeliest = logprobs.max(-1)
    columns = (logprobs[rows, tokens], likeliest[rows], highest[rows])
    return list(map(TokenScore, *(column.tolist() for column in columns)))
