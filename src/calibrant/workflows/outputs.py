"""What a user can do with any result: show it, convert it, save it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from rich.console import Console, ConsoleOptions, RenderableType

from calibrant.report import export
from calibrant.report.figures.export import save_figures
from calibrant.report.html.page import Page, notebook_html, render
from calibrant.report.terminal import screen
from calibrant.results.result import Result
from calibrant.store.files import check_output, write_atomically
from calibrant.tables.answers import Answers
from calibrant.tables.rows import check_suffix
from calibrant.workflows.options import StrPath
from calibrant.workflows.standing import run_findings


class Outputs(Result, ABC):
    """A result with every output. A command supplies only its page and its terminal summary."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        if found := [each for each in run_findings(self) if each not in self.findings]:
            object.__setattr__(self, "findings", [*found, *self.findings])

    @abstractmethod
    def _page(self) -> Page: ...

    @abstractmethod
    def _summary(self, width: int) -> Iterator[RenderableType]: ...

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return export.to_dict(self)

    def to_json(self) -> str:
        return export.to_json(self)

    def to_frame(self) -> pl.DataFrame:
        """A row for each estimate."""
        return export.to_frame(self)

    def save_csv(self, path: StrPath) -> None:
        """Write a row for each estimate."""
        write_atomically(Path(path), export.to_csv(self), inputs=self._inputs())

    def save_report(self, path: StrPath) -> None:
        """Write one HTML file that works offline."""
        write_atomically(Path(path), render(self._page()), inputs=self._inputs())

    def save_figures(
        self, folder: StrPath, formats: Sequence[str] = ("svg", "png", "pdf")
    ) -> list[Path]:
        """Write each of the report's figures in each format, and return the paths."""
        formats = [formats] if isinstance(formats, str) else formats
        return save_figures(self._page(), Path(folder), formats, inputs=self._inputs())

    def _inputs(self) -> list[Path]:
        return [source.path for source in self.sources if source.path]

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        return self._summary(options.max_width)

    def __repr__(self) -> str:
        return screen.as_string(self._summary(screen.ROOMY))

    def _repr_html_(self) -> str:
        return notebook_html(self._page())


def check_table_output(output: StrPath | None, answers: Answers) -> None:
    """Before the work: that the input's rows can be written there."""
    if output is not None:
        check_suffix(Path(output))
        check_output(Path(output), (source.path for source in answers.sources if source.path))
