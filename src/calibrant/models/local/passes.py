"""Next-token log-probabilities for many sequences, computing each distinct prefix once."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import DynamicCache

from calibrant.models.local.loading import Loaded

Logprobs = NDArray[np.float32]

_CHUNK = 512
_FULL, _SLIDING = "full_attention", "sliding_attention"


class Growth(NamedTuple):
    """What some sequences added to a tree."""

    paths: list[list[int]]
    """Each sequence's nodes."""
    on_path: NDArray[np.bool_]
    """The same, by sequence and node."""
    tokens: list[int]
    owners: list[int]
    """For each new node, its token and a sequence that runs through it."""


def can_pack(loaded: Loaded) -> bool:
    """Whether a mask and positions alone decide what each token sees."""
    return (
        loaded.network.is_backend_compatible()
        and {"position_ids", "logits_to_keep"} <= _parameters(loaded)
        and not getattr(loaded.network, "_is_stateful", False)
        and _layer_kinds(loaded.config) <= {_FULL, _SLIDING}
    )


class TokenTree:
    """Holds all sequences as one unpadded row, in which a token sees only its own ancestors.

    So shared prefixes, finished replies and runs of forced tokens need no special handling.
    """

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._cache: Any = DynamicCache()  # given no config, it never slides: the mask does
        self._cache_name = _cache_name(loaded)
        self._nodes: dict[tuple[int, int], int] = {}
        """From a parent and a token to the child's place in the cache."""
        self._depths: list[int] = []

    @torch.inference_mode()
    def next_logprobs(self, sequences: Sequence[Sequence[int]]) -> Logprobs:
        """A row over the vocabulary for each sequence, from the raw logits."""
        growth = self._insert(sequences)
        wanted, order = np.unique([path[-1] for path in growth.paths], return_inverse=True)
        logits = torch.cat([some for _, some in self._forward(growth, wanted)])
        if (live := growth.on_path.any(axis=0)).mean() < 0.5:
            self._keep(np.flatnonzero(live))
        return _normalised(logits)[order]

    def _forward(
        self, growth: Growth, wanted: NDArray[np.int64]
    ) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Computes the new nodes in chunks. Gives those of each that are wanted, with logits."""
        depths, count = np.array(self._depths), len(growth.tokens)
        cached = len(depths) - count
        for new in np.array_split(np.arange(count), -(-count // _CHUNK)):
            chunk, first = slice(new[0], new[-1] + 1), cached + new[0]
            keys = depths[: first + len(new)]
            distance = keys[first:, None] - keys
            visible = growth.on_path[growth.owners[chunk], : len(keys)] & (distance >= 0)
            nodes = wanted[(wanted >= first) & (wanted < len(keys))]
            output = self._loaded.network(
                input_ids=self._tensor([growth.tokens[chunk]]),
                position_ids=self._tensor(keys[None, first:]),
                attention_mask=self._masks(visible, distance),
                **{self._cache_name: self._cache},
                use_cache=True,
                logits_to_keep=self._tensor(nodes - first),
            )
            yield nodes.tolist(), output.logits[0]

    def _insert(self, sequences: Sequence[Sequence[int]]) -> Growth:
        cached = len(self._depths)
        paths, tokens, owners = [], [], []
        for owner, sequence in enumerate(sequences):
            node, path = -1, []
            for depth, token in enumerate(sequence):
                child = self._nodes.get((node, token))
                # Logits are not stored, so an old node that ends a sequence is computed again.
                if child is None or (child < cached and depth == len(sequence) - 1):
                    child = self._nodes[node, token] = len(self._depths)
                    self._depths.append(depth)
                    tokens.append(token)
                    owners.append(owner)
                path.append(node := child)
            paths.append(path)
        on_path = np.zeros((len(paths), len(self._depths)), dtype=bool)
        for row, path in zip(on_path, paths, strict=True):
            row[path] = True
        return Growth(paths, on_path, tokens, owners)

    def _masks(self, visible: NDArray[np.bool_], distance: NDArray[np.int64]) -> Any:
        dtype, masks = self._loaded.network.dtype, {}
        for kind in _layer_kinds(self._loaded.config):
            seen = visible
            if kind == _SLIDING:
                seen = visible & (distance < self._loaded.config.sliding_window)
            hidden = self._tensor(~seen[None, None])
            mask = torch.zeros_like(hidden, dtype=dtype)
            masks[kind] = mask.masked_fill_(hidden, torch.finfo(dtype).min)
        return masks if len(masks) > 1 else masks.popitem()[1]

    def _keep(self, nodes: NDArray[np.intp]) -> None:
        index = self._tensor(nodes)
        for layer in self._cache.layers:
            layer.keys, layer.values = layer.keys[:, :, index], layer.values[:, :, index]
        moved = {-1: -1} | {old: new for new, old in enumerate(nodes.tolist())}
        self._nodes = {
            (moved[parent], token): moved[child]
            for (parent, token), child in self._nodes.items()
            if child in moved
        }
        self._depths = [self._depths[node] for node in nodes]

    def _tensor(self, values: object) -> torch.Tensor:
        return torch.as_tensor(values, device=self._loaded.network.device)


class OneByOne:
    """For any other architecture, such as one with recurrent layers or ALiBi."""

    def __init__(self, loaded: Loaded) -> None:
        self._network = loaded.network
        self._options = {"logits_to_keep": 1} if "logits_to_keep" in _parameters(loaded) else {}
        self._cache_name = _cache_name(loaded)
        self._last: list[int] = []
        self._cache: Any = None

    @torch.inference_mode()
    def next_logprobs(self, sequences: Sequence[Sequence[int]]) -> Logprobs:
        return _normalised(torch.stack([self._logits(list(sequence)) for sequence in sequences]))

    def _logits(self, sequence: list[int]) -> Any:
        # One token more is the only use of a cache that every architecture supports.
        resumes = self._cache is not None and sequence[:-1] == self._last
        output = self._network(
            torch.tensor([sequence[-1:] if resumes else sequence], device=self._network.device),
            use_cache=True,
            **self._options,
            **({self._cache_name: self._cache} if resumes else {}),
        )
        self._last, self._cache = sequence, output.get(self._cache_name)
        return output.logits[0, -1]


def _normalised(logits: torch.Tensor) -> Logprobs:
    return logits.float().log_softmax(-1).cpu().numpy()


def _parameters(loaded: Loaded) -> set[str]:
    return set(inspect.signature(loaded.network.forward).parameters)


def _cache_name(loaded: Loaded) -> str:
    """Transformers renamed it between the versions that are supported."""
    return "cache" if "cache" in _parameters(loaded) else "past_key_values"


def _layer_kinds(config: Any) -> set[str]:
    default = _SLIDING if getattr(config, "sliding_window", None) else _FULL
    return set(getattr(config, "layer_types", None) or [default])
