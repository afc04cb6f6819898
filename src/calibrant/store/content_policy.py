"""What a page's Content-Security-Policy needs to allow its own inline code, and no other."""

import base64
import hashlib


def hash_source(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
