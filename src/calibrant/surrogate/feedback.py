"""The note that carries a score back to the agent, in deployment and in the experiment alike."""

import re
from typing import Any

_BEFORE = "[Calibrant: an independent check scored this call "
_AFTER = (
    ", where 0 is doubtful and 1 is trusted. If that is low, check the call against the request "
    "before you rely on it.]"
)
_NOTE = re.compile(rf"\n{{0,2}}{re.escape(_BEFORE)}\d\.\d\d{re.escape(_AFTER)}\Z")


def note(score: float) -> str:
    return f"{_BEFORE}{score:.2f}{_AFTER}"


def without_note(text: str) -> str:
    return _NOTE.sub("", text) if text.endswith(_AFTER) else text


def with_note(content: Any, text: str) -> Any:
    """A message's content, as text or as a list of parts, with `text` after it."""
    if isinstance(content, list):
        return [*content, {"type": "text", "text": text}]
    return text if content is None or content == "" else f"{content}\n\n{text}"
