"""The options that say where a result goes, and sending it there."""

import os
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, echo

from calibrant.cli.groups import Group
from calibrant.cli.options import Json
from calibrant.cli.progress import working
from calibrant.errors import InputError
from calibrant.results.wording import printable
from calibrant.store.files import check_output, make_room

if TYPE_CHECKING:
    from calibrant.workflows.outputs import Outputs

_SUFFIXES = {".csv", ".eval", ".html", ".json", ".jsonl", ".md", ".parquet", ".pdf", ".sqlite"}
_SUFFIXES |= {".toml", ".tsv", ".xlsx"}

Report = Annotated[
    Path | None, Option(metavar="OUT.html", help="Write a report that works offline.")
]
Csv = Annotated[Path | None, Option(metavar="OUT.csv", help="Write every estimate.")]
Figures = Annotated[
    Path | None, Option(metavar="DIR", help="Write the figures as SVG, PNG and PDF.")
]


@dataclass(frozen=True)
class Delivery:
    report: Report = None
    csv: Csv = None
    figures: Figures = None
    json: Json = False

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.report, self.csv, self.figures) if path]

    def prepare(
        self,
        *inputs: str | Path | None,
        outputs: Sequence[Path | None] = (),
        runs: Iterable[str | Path | None] = (),
        own_files: Collection[str] = (),
        dry_run: bool = False,
    ) -> None:
        """Refuse a bad destination before the work starts.

        `outputs` are the command's other files. `runs` are folders that hold `own_files`.
        """
        if dry_run and self.paths:
            raise InputError("A dry run writes nothing. Leave out --report, --csv and --figures.")
        paths = [*self.paths, *filter(None, outputs)]
        for path in paths:
            if str(path).startswith("-"):
                raise InputError(f"{path} stands where an output's name should. Give a file name.")
            if sum(path.resolve() == other.resolve() for other in paths) > 1:
                raise InputError(f"Two outputs name {path}. Give each its own file.")
        make_room([self.report, self.csv], runs, own_files)
        sources = [Path("/dev/stdin" if name == "-" else name) for name in inputs if name]
        for path in filter(None, (self.report, self.csv, *outputs)):
            check_output(path, sources)
        if self.figures and self.figures.is_file():
            raise InputError(f"{self.figures} is a file. --figures needs a folder.")
        if self.csv:
            check_format("--csv", self.csv, ".csv")
            _spare_other_tables(self.csv)
        if self.report:
            from calibrant.report.html import scripts

            check_format("--report", self.report, ".html")
            scripts.prepare()

    def send(self, result: "Outputs", written: Path | None = None) -> None:
        """Write the files, print the result, and exit 1 if a requirement is not met."""
        with working("Writing"):
            if self.report:
                result.save_report(self.report)
            if self.csv:
                result.save_csv(self.csv)
            if self.figures:
                result.save_figures(self.figures)
        if sys.stdout.isatty() and not self.json:
            from rich.console import Console

            Console().print(result)
        else:
            _print(result.to_json() if self.json else repr(result))
        for path in filter(None, (*self.paths, written)):
            tell(f"Wrote {path}")
        if not result.passed:
            raise Exit(1)


def _without_figures(report: Report = None, csv: Csv = None, json: Json = False) -> Delivery:
    return Delivery(report=report, csv=csv, json=json)


Everywhere = Annotated[Delivery, Group(Delivery)]
WithoutFigures = Annotated[Delivery, Group(_without_figures)]


def tell(message: str) -> None:
    """On standard error, with any control character in a user's text made harmless."""
    echo(printable(message), err=True)


def check_format(flag: str, path: Path, suffix: str) -> None:
    """A name that promises another format is a mistake, and may well be one of the user's files."""
    if path.suffix.lower() in _SUFFIXES - {suffix}:
        raise InputError(f"{flag} writes {suffix[1:].upper()}, so name it {path.stem}{suffix}.")


def _spare_other_tables(path: Path) -> None:
    """`audit --csv *.csv` would otherwise replace the first of the user's files."""
    if not path.is_file():
        return
    with suppress(OSError), path.open("rb") as file:
        if b"model,signal,slice," not in file.readline(200) and file.read(1):
            raise InputError(
                f"--csv names a file to write, and {path} holds something else. "
                "Choose another name, or delete it first."
            )


def _print(text: str) -> None:
    try:
        echo(text.encode())
    except OSError as error:
        # Python would try the same bytes again at exit, and change the exit code when it failed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` may stop early
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from error
