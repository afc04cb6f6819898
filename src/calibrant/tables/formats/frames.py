"""Polars and pandas frames. pandas is never imported, and needs no pyarrow."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

import numpy as np
import polars as pl

from calibrant.tables.formats.values import to_column
from calibrant.tables.raw import RawTable

_ROW_WORD = "row at position"


@runtime_checkable
class PandasFrame(Protocol):
    def itertuples(self) -> Iterable[Any]: ...


def from_polars(frame: pl.DataFrame, name: str) -> RawTable:
    return RawTable(
        name=name,
        header=frame.columns,
        height=frame.height,
        fetch=frame.to_series,
        row_word=_ROW_WORD,
        row_numbers=range(frame.height),
    )


def from_pandas(frame: Any, name: str) -> RawTable:
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    if levels:
        frame = frame.reset_index(level=levels)
    return RawTable(
        name=name,
        header=[str(column) for column in frame.columns],
        height=len(frame),
        fetch=lambda at: _from_series(frame.iloc[:, at]),
        row_word=_ROW_WORD,
        row_numbers=range(len(frame)),
    )


def _from_series(series: Any) -> pl.Series:
    kind = series.dtype.kind
    if kind == "f":
        single = getattr(series.dtype, "itemsize", 8) == 4
        return pl.Series(series.to_numpy(np.float32 if single else np.float64, na_value=np.nan))
    if kind in "biu" and not series.hasnans:
        return pl.Series(series.to_numpy())
    cells = np.where(series.isna(), np.array(None), series.astype(object)).tolist()
    return to_column([cell.tolist() if type(cell) is np.ndarray else cell for cell in cells])
