"""The policy file: JSON with a format number, and a checksum that shows any later change."""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from calibrant.errors import InputError
from calibrant.store.files import read_document

FORMAT = 1
MAX_BYTES = 100 * 2**20

_KIND = "calibrant policy"
_MAKE = "`calibrant certify -o FILE` writes one."
_REDO = "Restore the file, or run `calibrant certify` again."
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+.,\de\s]+\]")

Contents = TypeVar("Contents")


def text_of(policy: Any) -> str:
    fields = {"format": FORMAT, "kind": _KIND, **asdict(policy)}
    text = json.dumps(fields | {"checksum": _checksum(fields)}, indent=2, allow_nan=False)
    return _LIST_OF_NUMBERS.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def read(path: Path, kind: type[Contents]) -> Contents:
    from pydantic import TypeAdapter, ValidationError

    fields = read_document(path, "policy", max_bytes=MAX_BYTES, fix=_MAKE)
    written = fields.get("format")
    if isinstance(written, int) and written > FORMAT:
        raise InputError(
            f"{path} is in the newer policy format {written}, and this Calibrant reads "
            f"format {FORMAT}. Upgrade Calibrant."
        )
    try:
        is_intact = fields.pop("checksum", None) == _checksum(fields)
    except RecursionError:  # nested just as deep as can be read
        is_intact = False
    if not is_intact or written != FORMAT:
        raise InputError(
            f"{path} is damaged or was edited: it does not match its checksum, so its guarantee "
            f"no longer applies. {_REDO}"
        )
    del fields["format"], fields["kind"]
    try:
        return TypeAdapter(kind).validate_json(json.dumps(fields))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top level"
        raise InputError(f"{path} is damaged at {place}: {first['msg']}. {_REDO}") from error


def _checksum(fields: dict[str, Any]) -> str:
    """Of the values, so that it survives other line endings, spacing, key order, and 1 for 1.0."""
    plain = json.loads(json.dumps(fields), parse_int=float, parse_float=lambda x: float(x) + 0.0)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
