"""Finding the members of a JSON object inside a reply, with their offsets.

`json.loads` gives no offsets, and rejects the near-JSON that models write: single quotes, a
trailing comma, a % sign, an end that was cut off.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_OPENING = re.compile(r"""\{\s*+(?:["']|\w{2,30}+: )""")
_TOKEN = re.compile(
    rf"""(?P<text>{_STRING}|[^\s,:{{}}\[\]"'][^\n,:{{}}\[\]"]*+)(?P<key>\s*+:)?"""
    r"""|(?P<cut>["'])|[{}\[\]]""",
    re.DOTALL,
)


class Member(NamedTuple):
    value: str | None
    start: int
    end: int
    depth: int


class JsonObject(NamedTuple):
    members: dict[str, Member]
    start: int
    end: int
    closed: bool


def objects(text: str, roles: Mapping[str, str]) -> Iterator[JsonObject]:
    """Each outermost object, with the shallowest member for each role. `roles` is by key."""
    position = 0
    while opening := _OPENING.search(text, position):
        found = _scan(text, opening.start(), roles)
        yield found
        position = found.end


def _scan(text: str, start: int, roles: Mapping[str, str]) -> JsonObject:
    members: dict[str, Member] = {}
    role: str | None = None
    opened: list[tuple[str | None, int]] = []

    def keep(role: str | None, value: str | None, start: int, end: int) -> None:
        if role and (role not in members or len(opened) <= members[role].depth):
            members[role] = Member(value, start, end, len(opened))

    for token in _TOKEN.finditer(text, start):
        written = token["text"]
        if token["key"]:
            role = roles.get(re.sub("[^a-z]", "", written.lower()))
            continue
        if token["cut"]:
            break
        if written is None and token[0] in "{[":
            is_listed_value = token[0] == "[" and len(opened) == 1
            opened.append((role if is_listed_value else None, token.start()))
        elif written is None:
            owner, at = opened.pop()
            if not opened:
                return JsonObject(members, start, token.end(), closed=True)
            if owner:
                keep(owner, text[at + 1 : token.start()].replace('"', ""), at + 1, token.start())
        elif written[0] in "\"'":
            keep(role, _unescaped(written[1:-1]), token.start() + 1, token.end() - 1)
        elif token.end() < len(text):  # a number at the very end may have lost digits
            written = written.rstrip()
            value = None if written in ("null", "None") else written
            keep(role, value, token.start(), token.start() + len(written))
        role = None
    return JsonObject(members, start, len(text), closed=False)


def _unescaped(inner: str) -> str:
    if "\\" not in inner or re.search(r"(?<!\\)\\(?:frac|boxed|text|times|theta|beta)", inner):
        return inner
    try:
        decoded: str = json.loads(f'"{inner}"', strict=False)
    except ValueError:
        return inner.replace("\\'", "'")
    return decoded.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
