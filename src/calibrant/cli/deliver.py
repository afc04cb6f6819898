"""Sending a result wherever the options asked for it."""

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
            check_output(path, map(Path, inputs))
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
        if self.json:
            typer.echo(result.to_json())
        elif sys.stdout.isatty():
            Console().print(result)
        else:
            typer.echo(repr(result).encode())
        for path in filter(None, (self.report, self.csv, self.figures)):
            typer.echo(f"Wrote {printable(str(path))}", err=True)
        if not result.passed:
            raise typer.Exit(1)
