"""Saving a page's figures as files, with no browser."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import vl_convert

from calibrant.errors import InputError
from calibrant.report.html.blocks import Figure
from calibrant.report.html.page import Page
from calibrant.store.files import check_output, make_folder, write_atomically

FORMATS: dict[str, Callable[[str], str | bytes]] = {
    "svg": lambda svg: svg,
    "png": lambda svg: vl_convert.svg_to_png(svg, ppi=200),
    "pdf": vl_convert.svg_to_pdf,
}

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def save_figures(
    page: Page, folder: Path, formats: Sequence[str], *, inputs: Iterable[Path]
) -> list[Path]:
    """Write every figure as `folder/NAME.FORMAT`, creating the folder, and return the paths."""
    for suffix in formats:
        if suffix not in FORMATS:
            raise InputError(f"Cannot save figures as {suffix!r}. Use {', '.join(FORMATS)}.")
    make_folder(folder)
    figures = page.figures()
    paths = {(f.name, suffix): folder / f"{f.name}.{suffix}" for f in figures for suffix in formats}
    inputs = list(inputs)
    for path in paths.values():
        check_output(path, inputs)
    for figure in figures:
        svg = _svg(figure)
        for suffix in formats:
            write_atomically(paths[figure.name, suffix], FORMATS[suffix](svg), inputs=inputs)
    return list(paths.values())


def _svg(figure: Figure) -> str:
    lines = [line for text in (figure.note, figure.caption) for line in textwrap.wrap(text, 90)]
    title = {"text": figure.title} | ({"subtitle": lines} if lines else {})
    spec = figure.spec | {"title": title, "padding": 16}
    return vl_convert.vegalite_to_svg(_fit_for_xml(spec), allowed_base_urls=[])


def _fit_for_xml(value: Any) -> Any:
    """vl-convert aborts the whole process on a character that XML forbids."""
    match value:
        case str():
            return _NOT_XML.sub("\ufffd", value)
        case dict():
            return {key: _fit_for_xml(item) for key, item in value.items()}
        case list() | tuple():
            return [_fit_for_xml(item) for item in value]
    return value
