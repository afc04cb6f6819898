"""Bytes to text."""

from charset_normalizer import from_bytes

from calibrant.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(content: bytes, name: str) -> str:
    # Tables are not prose, so no amount of "mess" may rule an encoding out.
    match = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return str(match)
