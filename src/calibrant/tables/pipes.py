"""Standard input and pipes, which give their bytes only once."""

import os
import stat
from collections.abc import Sequence
from typing import TypeVar, cast

Given = TypeVar("Given")


class Piped(str):
    """The name of a pipe, which keeps what was read from it for as long as it is in use."""

    content: bytes | None = None


def rereadable(data: Given) -> Given:
    """The same inputs, safe to load more than once."""
    if isinstance(data, Sequence) and not isinstance(data, str):
        return cast(Given, [rereadable(each) for each in data])
    return cast(Given, Piped(os.fspath(cast(str, data)))) if _reads_once(data) else data


def _reads_once(source: object) -> bool:
    if isinstance(source, Piped) or not isinstance(source, str | os.PathLike):
        return False
    try:
        return source == "-" or stat.S_ISFIFO(os.stat(source).st_mode)  # noqa: PTH116
    except (OSError, ValueError):
        return False  # loading it will say what is wrong
