"""Writing outputs without ever damaging what is already on disk."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from calibrant.errors import InputError


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "calibrant")


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a destination that is an input, by any name, or that cannot be a file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the output a file name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: create the folder {path.parent} first.")
    if path.is_file() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input and is never replaced. Choose another output name.")


def write_atomically(
    path: Path, content: str | bytes, *, inputs: Iterable[Path] = (), private: bool = False
) -> None:
    """Write all of `content` or leave `path` as it was. Only its owner can read a `private` one."""
    check_output(path, inputs)
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or device, which a rename would destroy
        else:
            _replace(path.resolve(), data, private)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(path: Path, data: bytes, private: bool) -> None:
    draft = path.with_name(f".calibrant-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            if private:
                draft.chmod(0o600)
            elif path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
