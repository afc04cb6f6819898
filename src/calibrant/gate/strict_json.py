"""JSON that every reader takes the same way, so that what is scored is what would run."""

import json
from collections.abc import Iterator
from typing import Any

from calibrant.store.files import RepeatedKey as RepeatedKey
from calibrant.store.files import each_key_once


def loads(text: str | bytes) -> Any:
    """Raises `ValueError` for anything else."""
    try:
        decoded = text if isinstance(text, str) else text.decode("utf-8-sig")
        return json.loads(decoded, object_pairs_hook=each_key_once)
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
