"""Sending a result wherever the options asked for it."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import typer
from rich.console import Console

from calibrant.errors import InputError
from calibrant.report.html import scripts
from calibrant.results.wording import printable
from calibrant.store.files import check_output
from calibrant.workflows.outputs import Outputs


@dataclass(frozen=True, kw_only=True)
class Delivery:
    json: bool
    report: Path | None
    csv: Path | None
    figures: Path | None

    def prepare(self, inputs: Sequence[str]) -> None:
        """Refuse a bad destination before the work starts."""
        for path in filter(None, (self.report, self.csv)):
            check_output(path, (Path("/dev/stdin" if name == "-" else name) for name in inputs))
        if self.report and self.csv and self.report.resolve() == self.csv.resolve():
            raise InputError(f"--report and --csv both name {self.csv}. Give each its own file.")
        if self.report:
            scripts.prepare()

    def send(self, result: Outputs) -> None:
        """Write the files, print the result, and exit 1 if a requirement is not met."""
        if self.report:
            result.save_report(self.report)
        if self.csv:
            result.save_csv(self.csv)
        if self.figures:
            result.save_figures(self.figures)
        if sys.stdout.isatty() and not self.json:
            Console().print(result)
        else:
            _print(result.to_json() if self.json else repr(result))
        for path in filter(None, (self.report, self.csv, self.figures)):
            typer.echo(f"Wrote {printable(str(path))}", err=True)
        if not result.passed:
            raise typer.Exit(1)


def _print(text: str) -> None:
    try:
        typer.echo(text.encode())
    except OSError as error:
        # Python would try the same bytes again at exit, and change the exit code when it failed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` may stop early
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from error
