"""Bytes to text."""

import re

from charset_normalizer import from_bytes

from calibrant.errors import InputError

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
FENCES = ("```", "~~~")
_OPENING_FENCE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(```++|~~~++)[ \w]*+(?=[\r\n])")


def unfenced(content: bytes) -> bytes:
    """Without the Markdown fence around a table that was copied from a chat. Lines keep count."""
    opening = _OPENING_FENCE.match(content)
    if not opening:
        return content
    inside = content[opening.end() :].rstrip().removesuffix(opening[1])
    return b"\n" * opening[0].count(b"\n") + inside


def decode(content: bytes, name: str) -> str:
    # The first encoding that fits, not the most prose-like: that can take UTF-8 for Windows-1252.
    matches = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or (b"\0" in content[:2] and not match.bom):
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return str(match)
