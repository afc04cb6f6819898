"""JSON that every reader takes the same way, so that what is scored is what would run."""

import json
from collections.abc import Iterator
from typing import Any


class RepeatedKey(ValueError):
    """Some readers keep the first value and some the last."""


def loads(text: str | bytes) -> Any:
    """Raises `ValueError` for anything else."""
    try:
        decoded = text if isinstance(text, str) else text.decode("utf-8-sig")
        return json.loads(decoded, object_pairs_hook=_each_key_once)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def dumps(value: Any) -> bytes:
    """In ASCII, which can also carry half a surrogate pair."""
    return json.dumps(value, separators=(",", ":")).encode()


def objects_in(value: Any) -> Iterator[dict[str, Any]]:
    """At any depth."""
    unseen = [value]
    while unseen:
        found = unseen.pop()
        if isinstance(found, dict):
            yield found
            unseen += found.values()
        elif isinstance(found, list):
            unseen += found


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise RepeatedKey("an object gives one key twice")
    return found
