"""The codes that colour a terminal's text, which come along when a model's output is piped."""

import re

_CODE = re.compile(r"\x1b(?:\[[0-?]{0,64}+[@-~]|\(B)")


def uncoloured(text: str) -> str:
    return _CODE.sub("", text) if "\x1b" in text else text


def coloured_span(text: str, span: tuple[int, int]) -> tuple[int, int]:
    """Where a span of `uncoloured(text)` lies in `text`."""
    start, end = span
    for code in _CODE.finditer(text):
        start += len(code[0]) * (code.start() <= start)
        end += len(code[0]) * (code.start() < end)
    return start, end
