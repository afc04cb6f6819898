"""Finding the members of a JSON object inside a reply, with their offsets.

`json.loads` gives no offsets, and rejects the near-JSON that models write: single quotes, a
trailing comma, a % sign, a comment, quotes inside quotes, an end that was cut off.
"""

import json
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

_STRING = "|".join(
    rf"""{q}(?:[^{q}\\]++|\\.)*+{q}(?:(?! *+[:\]"'/])[^{q}\n{{}},]{{1,100}}+{q}){{0,4}}+"""
    for q in "\"'"
)
_BARE = r"""[^\s,:{}\[\]"'](?:[^\n,:{}\[\]"/]++|(?<=\d),(?=\d)|/(?!/))*+"""
_OPENING = re.compile(r"""\{\s*+(?:["']|\w{2,30}+: )""")
_TOKEN = re.compile(
    rf"""(?P<comment>(?<!:)//[^\n}}]*+)|(?P<text>{_STRING}|{_BARE})(?P<key>\s*+:)?"""
    r"""|(?P<cut>["'])|[{}\[\]]""",
    re.DOTALL,
)


_NOT_A_LETTER = re.compile("[^a-z]")


class Member(NamedTuple):
    key: str
    value: str | None
    start: int
    end: int
    depth: int


class JsonObject(NamedTuple):
    members: dict[str, Member]
    start: int
    end: int
    closed: bool


def objects(text: str, keys: Container[str]) -> Iterator[JsonObject]:
    """Each outermost object, with the shallowest member for each key, in lower-case letters."""
    position = 0
    while opening := _OPENING.search(text, position):
        found = _scan(text, opening.start(), keys)
        yield found
        position = found.end


def _scan(text: str, start: int, keys: Container[str]) -> JsonObject:
    members: dict[str, Member] = {}
    key: str | None = None
    opened: list[tuple[str | None, int]] = []

    def keep(key: str | None, value: str | None, start: int, end: int) -> None:
        if key and (key not in members or len(opened) <= members[key].depth):
            members[key] = Member(key, value, start, end, len(opened))

    for token in _TOKEN.finditer(text, start):
        written = token["text"]
        if token["key"]:
            name = _NOT_A_LETTER.sub("", written.lower())
            key = name if name in keys else None
        if token["key"] or token["comment"]:
            continue
        if token["cut"]:
            break
        if written is None and token[0] in "{[":
            is_listed_value = token[0] == "[" and len(opened) == 1
            opened.append((key if is_listed_value else None, token.start()))
        elif written is None:
            owner, at = opened.pop()
            if not opened:
                return JsonObject(members, start, token.end(), closed=True)
            if owner:
                keep(owner, text[at + 1 : token.start()].replace('"', ""), at + 1, token.start())
        elif written[0] in "\"'":
            keep(key, _unescaped(written[1:-1]), token.start() + 1, token.end() - 1)
        elif token.end() < len(text):  # a number at the very end may have lost digits
            written = written.rstrip()
            value = None if written in ("null", "None") else written
            keep(key, value, token.start(), token.start() + len(written))
        key = None
    return JsonObject(members, start, len(text), closed=False)


def _unescaped(inner: str) -> str:
    if "\\" not in inner or re.search(r"(?<!\\)\\(?:frac|boxed|text|times|theta|beta)", inner):
        return inner
    try:
        decoded: str = json.loads(f'"{inner}"', strict=False)
    except ValueError:
        return inner.replace("\\'", "'")
    return decoded.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
