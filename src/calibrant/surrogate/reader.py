"""All of a surrogate but its weights: which model it is, how it reads, and how much."""

from pathlib import Path

from transformers import AutoConfig, AutoTokenizer

from calibrant.errors import InputError
from calibrant.models.local.loading import explaining, locate
from calibrant.models.local.text import Text
from calibrant.surrogate.prompt import Prompter

_WINDOW_IF_UNSTATED = 8192


class Reader:
    def __init__(self, name: str, window: int | None = None) -> None:
        with explaining(name):
            self.source, self.revision = locate(name)
            tokenizer, config = (
                kind.from_pretrained(self.source, revision=self.revision, trust_remote_code=False)
                for kind in (AutoTokenizer, AutoConfig)
            )
        own = getattr(config.get_text_config(), "max_position_embeddings", None)
        if window is not None and not 0 < window <= (own or window):
            raise InputError(f"The window must be from 1 to {own or 'any number of'} tokens.")
        self.window: int = window or own or _WINDOW_IF_UNSTATED
        self.text = Text(tokenizer)
        self.prompter = Prompter(self.text.chat)

    @property
    def pinned(self) -> str:
        """The name that loads this very revision."""
        return self.source if Path(self.source).is_dir() else f"{self.source}@{self.revision}"
