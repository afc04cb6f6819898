"""Fetching a file once, and keeping it only if it passes a check."""

from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from typing import TypeVar
from urllib.request import urlopen

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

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
        content = _download(url, name)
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


def _download(url: str, name: str) -> bytes:
    content, console = bytearray(), Console(stderr=True)
    is_hidden = not console.is_terminal
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    with Progress(*columns, console=console, transient=True, disable=is_hidden) as bar:
        task = bar.add_task(f"Downloading {name}", total=None)
        with urlopen(url, timeout=30) as response:
            bar.update(task, total=response.length)
            while block := response.read(2**16):
                content += block
                bar.advance(task, len(block))
                if len(content) > MAX_BYTES:
                    raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes")
            if response.length:
                raise InputError("the download was cut short")
    return bytes(content)
