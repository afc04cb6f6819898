"""Drawing lots that are the same on every machine, and in any order of drawing."""

import hashlib


def lot(*parts: object) -> bytes:
    """To sort by, to seed with or to name by. The parts are text, numbers and None."""
    return hashlib.sha256(repr(parts).encode()).digest()
