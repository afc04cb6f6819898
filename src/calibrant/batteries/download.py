"""Fetching a file once, and keeping it only if it passes a check."""

from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from typing import TypeVar
from urllib.request import urlopen

from calibrant.errors import InputError
from calibrant.store.files import cache_folder, write_atomically

Read = TypeVar("Read")

MAX_BYTES = 100_000_000


def fetch(url: str, name: str, read: Callable[[bytes], Read], how: str) -> Read:
    """`read` raises `InputError` for a wrong file. A cached one that it refuses is fetched anew.

    `how` says how the user gives a copy of their own.
    """
    path = cache_folder() / "data" / name
    with suppress(OSError, InputError):
        return read(path.read_bytes())
    try:
        content = _download(url)
        result = read(content)
    except (OSError, HTTPException, InputError) as error:
        raise InputError(
            f"Cannot get {name} from {url}: {str(error).rstrip('.')}. "
            f"Try again, or give the path of a copy {how}."
        ) from error
    with suppress(OSError, InputError):  # a read-only home costs only another download
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    return result


def _download(url: str) -> bytes:
    with urlopen(url, timeout=30) as response:
        content: bytes = response.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes")
        if response.length:
            raise InputError("the download was cut short")
        return content
