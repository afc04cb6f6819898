"""A JSON schema as fixed text with gaps for the model to fill."""

import json
from dataclasses import dataclass

from calibrant.models.protocol import Json

_MOST_CHOICES = 1001
_KEYWORDS = {"type", "enum", "minimum", "maximum", "maxLength", "title", "description"}


@dataclass(frozen=True)
class Gap:
    before: str
    """The fixed text between the last gap and this one."""
    choices: tuple[str, ...] = ()
    """Empty where the gap is the inside of any string."""
    max_length: int | None = None


@dataclass(frozen=True)
class Form:
    gaps: tuple[Gap, ...]
    closing: str


def form_of(schema: Json) -> Form | None:
    """None unless it is a flat object of strings, enums, booleans and short integer ranges."""
    gaps: list[Gap] = []
    closing = ""
    for name, field in schema.get("properties", {}).items():
        if not field.keys() <= _KEYWORDS or (values := _values(field)) is None:
            return None
        quoted = {isinstance(value, str) for value in values} or {True}
        if len(quoted) > 1:
            return None
        quote = '"' if quoted.pop() else ""
        texts = (json.dumps(value, ensure_ascii=False) for value in values)
        choices = tuple(text[1:-1] if quote else text for text in texts)
        before = f"{closing}{', ' if gaps else '{'}{json.dumps(name)}: {quote}"
        gaps.append(Gap(before, choices, field.get("maxLength")))
        closing = quote
    return Form(tuple(gaps), closing + "}") if gaps else None


def _values(field: Json) -> list[object] | None:
    match field:
        case {"enum": [*values]} if 0 < len(values) <= _MOST_CHOICES:
            return list(values)
        case {"enum": _}:
            return None
        case {"type": "string"}:
            return []
        case {"type": "boolean"}:
            return [True, False]
        case {"type": "integer", "minimum": int(low), "maximum": int(high)}:
            return list(range(low, high + 1)) if 0 <= high - low < _MOST_CHOICES else None
    return None
