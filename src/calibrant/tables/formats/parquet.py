"""Parquet. A column is read only when it is asked for."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import polars as pl

from calibrant.errors import InputError
from calibrant.tables.raw import RawTable


def recognises(content: bytes) -> bool:
    return content.startswith(b"PAR1")


def read(content: bytes, name: str, known: Collection[str]) -> RawTable:
    with _reporting_damage(name):
        scan = pl.scan_parquet(io.BytesIO(content))
        header = scan.collect_schema().names()
        height = scan.select(pl.len()).collect().item()

    def fetch(position: int) -> pl.Series:
        with _reporting_damage(name):
            return scan.select(pl.nth(position)).collect().to_series()

    return RawTable(
        name=name, header=header, height=height, fetch=fetch, row_numbers=range(1, height + 1)
    )


def as_parquet(rows: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    rows.write_parquet(buffer)
    return buffer.getvalue()


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is not a whole Parquet file. Write or copy it again.") from error
