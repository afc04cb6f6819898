"""What a section is made of. Every string is plain text, and is escaped when rendered."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.report.cells import Cell
from calibrant.report.figures.theme import Spec


@dataclass(frozen=True, slots=True)
class Prose:
    """A paragraph; `quiet` for small print."""

    text: str
    quiet: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """Each row starts with its name. The columns in `numeric` are aligned right."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    numeric: Sequence[int] = ()
    note: str = ""


@dataclass(frozen=True, slots=True)
class KeyFigures:
    """A few large numbers, each under its label."""

    items: Sequence[tuple[str, Cell]]


@dataclass(frozen=True, slots=True)
class Notes:
    """A list of (subject, text)."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpt:
    """Code or data, with the `marked` part highlighted, between its context and a note."""

    title: str
    context: str
    before: str
    marked: str
    after: str
    note: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    """A Vega-Lite figure. `name` is its file's stem: unique in the page, never a user's text."""

    name: str
    title: str
    spec: Spec
    caption: str = ""
    note: str = ""
    """What the figure leaves out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    """One view of an explorer. The slider sets the spec's parameter `stop`, from `start`."""

    label: str
    spec: Spec
    stops: Sequence[Sequence[tuple[str, str]]]
    """For each position of the slider, the (value, detail) of each of the explorer's readouts."""
    start: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Explorer:
    """A figure with a menu of views, a slider and readouts. Its first view is what is exported."""

    name: str
    title: str
    menu: str
    slider: str
    readouts: Sequence[str]
    choices: Sequence[Choice]
    caption: str = ""
    note: str = ""


@dataclass(frozen=True, slots=True)
class Fold:
    """Blocks that stay closed until the reader opens them, or prints the page."""

    summary: str
    blocks: Sequence["Block"]


Block = Prose | Table | KeyFigures | Notes | Excerpt | Figure | Explorer | Fold
