"""Inputs that keep what was read from them: a pipe comes only once, and parsing is slow."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, TypeVar, cast

Given = TypeVar("Given")


class Kept(str):
    """A path, which holds what was read from it for as long as it is in use."""

    piped: bytes | None = None

    def __init__(self, path: str) -> None:
        self.files: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """So that a result which holds one can be pickled."""
        return str, (str(self),)


def rereadable(data: Given) -> Given:
    """The same inputs, safe and quick to load more than once."""
    if isinstance(data, Sequence) and not isinstance(data, str):
        return cast(Given, [rereadable(each) for each in data])
    if isinstance(data, str | os.PathLike) and not isinstance(data, Kept):
        return cast(Given, Kept(os.fspath(cast(str, data))))
    return data
