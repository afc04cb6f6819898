"""The frame that every report shares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from calibrant.report.cells import Tone
from calibrant.report.html import scripts
from calibrant.report.html.blocks import Block, Explorer, Figure, Fold
from calibrant.store.content_policy import hash_source

if TYPE_CHECKING:
    import jinja2

_ASSETS = Path(__file__).with_name("assets")


@dataclass(frozen=True, slots=True)
class Section:
    """A titled part of a page. One with no blocks is left out."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """A report: the verdict in `title`, `lead` and `headline`, then the evidence in `sections`."""

    subject: str
    """What was done to what, such as "Calibrant audit of trials.csv"."""
    title: str
    lead: str
    tone: Tone = "neutral"
    headline: Sequence[Block] = ()
    """Prose, key figures and tables. A notebook shows these, so they hold no figure."""
    sections: Sequence[Section] = ()

    def figures(self) -> list[Figure]:
        return [figure for section in self.sections for figure in _figures(section.blocks)]


def render(page: Page) -> str:
    """One HTML file that holds all it needs, and that a browser lets make no request."""
    template = _templates().get_template("page.html.jinja")
    code = [scripts.vega(), _asset("page.js")] if page.figures() else []
    return template.render(
        page=page,
        sections=[section for section in page.sections if section.blocks],
        style=_asset("page.css"),
        scripts=code,
        script_sources=" ".join(map(hash_source, code)) or "'none'",
    )


def notebook_html(page: Page) -> str:
    """The verdict and headline as a fragment with no script and no style sheet."""
    return _templates().get_template("notebook.html.jinja").render(page=page)


def _figures(blocks: Iterable[Block]) -> Iterator[Figure]:
    for block in blocks:
        match block:
            case Figure():
                yield block
            case Explorer(choices=[first, *_]):
                yield Figure(
                    name=block.name,
                    title=block.title,
                    spec=first.spec,
                    caption=block.caption,
                    note=first.label,
                )
            case Fold():
                yield from _figures(block.blocks)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # most runs write no page

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates
