"""The note that carries a score back to the agent, in deployment and in the experiment alike."""

from typing import Any


def note(score: float) -> str:
    return (
        f"[Calibrant: an independent check scored this call {score:.2f}, where 0 is doubtful and 1 "
        "is trusted. If that is low, check the call against the request before you rely on it.]"
    )


def with_note(content: Any, text: str) -> Any:
    """A message's content, as text or as a list of parts, with `text` after it."""
    if isinstance(content, list):
        return [*content, {"type": "text", "text": text}]
    return text if content is None or content == "" else f"{content}\n\n{text}"
