"""What a rule decides."""

from typing import NamedTuple


class Match(NamedTuple):
    rule: str
    same: bool
    doubtful: bool = False
