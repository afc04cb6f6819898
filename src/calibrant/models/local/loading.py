"""Weights and tokenizer, on the best device and in the precision that it is fast at."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils.hub import cached_file
from transformers.utils.logging import set_tqdm_hook

from calibrant.models.local.folder import folder_sha256
from calibrant.models.protocol import ModelUnusable

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


@dataclass(frozen=True, kw_only=True)
class Loaded:
    network: Any
    """A causal language model whose logits are float32."""
    tokenizer: Any
    name: str
    revision: str
    """The hub's commit, or a folder's SHA-256."""
    device: str
    precision: str

    @property
    def config(self) -> Any:
        return self.network.config.get_text_config()

    @property
    def window(self) -> int | None:
        """The most tokens that the model can read, if it has a limit."""
        return getattr(self.config, "max_position_embeddings", None)


def load(name: str, *, device: str | None = None, precision: str | None = None) -> Loaded:
    """`name` is a folder, or a hub name with an optional `@revision`. Its code is never run."""
    device = device or best_device()
    precision = precision or best_precision(device)
    if precision not in PRECISIONS:
        raise ModelUnusable(f"No precision is called {precision!r}. Use: {', '.join(PRECISIONS)}.")
    with explaining(name), _without_loading_bar():
        source, revision = locate(name)
        # One commit for every file, even if the branch moves meanwhile.
        options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(source, **options)
        outcome: Any = AutoModelForCausalLM.from_pretrained(
            source,
            dtype=PRECISIONS[precision],
            output_loading_info=True,
            **options,
        )
        network, found = outcome[0].to(device), outcome[1]
    if missing := sorted(found["missing_keys"]):
        raise ModelUnusable(
            f"{name} has no weights for {missing[0]}, which would be left random. "
            "Give a complete causal language model."
        )
    _widen_head(network.get_output_embeddings())
    return Loaded(
        network=network.eval(),
        tokenizer=tokenizer,
        name=source,
        revision=revision,
        device=device,
        precision=precision,
    )


def check_name(name: str) -> None:
    if not Path(name).expanduser().is_dir():
        with explaining(name):
            locate(name)


def version_of(name: str) -> str:
    with explaining(name):
        return "@".join(locate(name))


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision(device: str) -> str:
    """Never float16, in which models trained in bfloat16 can overflow."""
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device == "mps":
        native = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Says why a model did not load, and what to give instead."""
    try:
        yield
    except (
        OSError,
        ValueError,
        RuntimeError,
        AssertionError,
        ImportError,
        SafetensorError,
    ) as error:
        raise ModelUnusable(
            f"Cannot load {name}: {str(error).strip().partition(chr(10))[0]} Give a causal "
            "language model's folder or its name on Hugging Face; a gated one needs HF_TOKEN."
        ) from error


@contextmanager
def _without_loading_bar() -> Iterator[None]:
    """It would break into the run's own bar. The hub's bar for a download stays."""
    usual = set_tqdm_hook(lambda bar, given, named: bar(*given, **named | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(usual)


def locate(name: str) -> tuple[str, str]:
    """The folder or hub name, and its revision."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder), folder_sha256(folder)
    if name.startswith((".", "~")) or folder.is_absolute():
        raise OSError("There is no such folder.")
    source, _, revision = name.partition("@")
    config = cached_file(source, "config.json", revision=revision or None)
    if config is None:
        raise OSError("It has no config.json.")
    return source, Path(config).parent.name  # the cache names each snapshot by its commit


def _widen_head(head: torch.nn.Linear) -> None:
    """bfloat16 rounds a logit near 20 to a step of 0.125, which would tie distinct confidences."""
    if head.weight.dtype != torch.float32:
        head.weight = torch.nn.Parameter(head.weight.float())  # a copy: embeddings may share it
        head.float()
        head.register_forward_pre_hook(lambda _, inputs: (inputs[0].float(),))
