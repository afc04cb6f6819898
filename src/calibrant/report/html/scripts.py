"""Vega's script, which takes over a second to bundle and so is cached on disk."""

import hashlib
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import vl_convert

from calibrant.errors import InputError
from calibrant.store.files import cache_folder, write_atomically

_BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"

_bundlers: list[subprocess.Popen[bytes]] = []


def prepare() -> None:
    """Start bundling now if nothing is cached, so that it overlaps with the caller's work."""
    if _bundlers or vega.cache_info().currsize or _read_cache() is not None:
        return
    # A process, because vl-convert holds the interpreter's lock while it bundles.
    command = [sys.executable, "-P", "-c", _BUNDLE]
    quiet = subprocess.DEVNULL
    with suppress(OSError):
        _bundlers.append(
            subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
        )


@cache
def vega() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script."""
    script = _collect() or _read_cache() or _bundle()
    if _read_cache() is None:
        _write_cache(script)
    return script.decode()


def _bundle() -> bytes:
    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]  # its stub is wrong


def _collect() -> bytes | None:
    if not _bundlers:
        return None
    bundler = _bundlers.pop()
    script, _ = bundler.communicate()
    return script if bundler.returncode == 0 else None


def _cache_file() -> Path:
    version = vl_convert.__version__  # type: ignore[attr-defined]
    return cache_folder() / f"vega-{version}.cache"


def _checksum(script: bytes) -> bytes:
    return hashlib.sha256(script).hexdigest().encode()


def _read_cache() -> bytes | None:
    try:
        checksum, _, script = _cache_file().read_bytes().partition(b"\n")
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        return None
    return script if checksum == _checksum(script) else None


def _write_cache(script: bytes) -> None:
    with suppress(OSError, RuntimeError, InputError):
        _cache_file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_cache_file(), _checksum(script) + b"\n" + script)
