"""A model's folder, which unlike a commit on the hub can change under its name."""

import hashlib
from functools import cache
from pathlib import Path

_READ_BY_A_MODEL = (".safetensors", ".bin", ".json", ".jinja", ".model")


def folder_sha256(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _READ_BY_A_MODEL:
            status = path.stat()
            stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            digest.update(_file_sha256(path.resolve(), *stamp))
    return digest.hexdigest()


@cache
def _file_sha256(path: Path, *_: int) -> bytes:
    """Weights are large, so a file is read again only if its size or time has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
