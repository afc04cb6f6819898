"""Reading files within limits, and writing them without damaging what is already on disk."""

import json
import os
import secrets
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from calibrant.errors import InputError


class RepeatedKey(ValueError):
    """Some readers of JSON keep the first value and some the last."""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "calibrant")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_document(path: Path, kind: str, *, max_bytes: int, fix: str) -> dict[str, Any]:
    """A JSON object whose "kind" is "calibrant KIND". `fix` says how to get a good one."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > max_bytes:
        raise InputError(f"{path} is not a {kind}: it is over {max_bytes // 2**20} MiB.")
    try:
        fields = json.loads(content, object_pairs_hook=each_key_once)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a {kind} ({error}). {fix}") from error
    if not isinstance(fields, dict) or fields.get("kind") != f"calibrant {kind}":
        raise InputError(f"{path} is not a {kind}. {fix}")
    return fields


def each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook`, so that what is checked or signed is what every reader sees."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise RepeatedKey("an object gives one key twice")
    return fields


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def check_run_folder(folder: Path) -> None:
    """It need not exist yet."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A run needs a folder.")


def make_room(
    outputs: Iterable[Path | None], folders: Iterable[str | Path | None], own: Collection[str]
) -> None:
    """Let outputs go in a run's folder, which may not exist yet, but never over its `own` files."""
    runs = {Path(folder).resolve() for folder in folders if folder}
    for path in (each for each in outputs if each and each.parent.resolve() in runs):
        if path.name in own:
            raise InputError(f"{path} is one of the run's own files. Choose another name.")
        make_folder(path.parent)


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
