"""The things that a table can be: edges, measurements, a matrix, or facts about nodes and times."""

import json
import re
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from blockshift._core import Source
from blockshift._foreign import to_pandas
from blockshift._memory import Coded, Column, Instants, labels, refusal

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def edge_table(frame: pd.DataFrame) -> Source:
    """Its columns get their roles as those of a file do."""
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.rename_axis([name or "time" for name in frame.index.names]).reset_index()
    if pd.api.types.is_integer_dtype(frame.columns):
        return Source.file(frame.apply(_in_seconds).to_csv(index=False, header=False).encode())
    return Source.table(_columns(frame))


def sample_columns(frame: pd.DataFrame, options: dict[str, Any]) -> list[Column]:
    """An index that says something is the first column. Unless another has times, its numbers are those."""
    index, columns = frame.index, _columns(frame)
    if index.nlevels > 1:
        return _columns(index.to_frame(index=False)) + columns
    if index.name is None and _times(index) is None:
        return columns
    has_times = any(re.search("^(time|date)", column.name.lower()) for column in columns)
    is_time = not (has_times or options.get("transpose") or pd.api.types.is_string_dtype(index))
    is_named = index.name is not None and (options.get("columns") is not None or not is_time)
    name = str(index.name) if is_named else "time" if is_time and options.get("columns") is None else ""
    return [_column(name, index.to_series()), *columns]


def _columns(frame: pd.DataFrame) -> list[Column]:
    names = labels("the columns", frame.columns) or []
    return [_column(name, cells) for name, (_, cells) in zip(names, frame.items(), strict=True)]


def _in_seconds(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    return cells.dt.total_seconds() if cells.dtype.kind == "m" else cells


def _column(name: str, cells: "pd.Series[Any]") -> Column:
    """A missing cell is NaN, or has the code -1, which is past every label."""
    cells = _in_seconds(cells)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        levels = labels(name, cells.cat.categories)
        codes = cells.cat.codes.to_numpy()
        return Column(name, Coded(codes.astype(np.uint32), levels, bool(cells.cat.ordered)))
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iu" and np.can_cast(cells.dtype, np.int64):
        return Column(name, np.ascontiguousarray(cells.to_numpy(), np.int64))
    is_utc = isinstance(cells.dtype, pd.DatetimeTZDtype) and str(cells.dtype.tz) == "UTC"
    if is_utc or (isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "M"):
        ticks = np.ascontiguousarray(cells.to_numpy(f"datetime64[{cells.dt.unit}]")).view(np.int64)
        return Column(name, Instants(ticks, NANOSECONDS[cells.dt.unit], is_utc))
    if cells.dtype.kind in "fb":
        return Column(name, np.ascontiguousarray(cells.to_numpy(float, na_value=np.nan)))
    try:
        codes, distinct = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        codes, distinct = pd.factorize(cells.astype(object).map(_spelled, na_action="ignore"))
    if pd.api.types.infer_dtype(distinct) == "bytes":
        distinct = distinct.map(_spelled)
    return Column(name, Coded(codes.astype(np.uint32), labels(name, distinct), False))


def _spelled(cell: object) -> str:
    """Bytes as in a Parquet file, a list of names as `split` takes it, and other things in short."""
    if isinstance(cell, bytes):
        text = cell.decode(errors="replace")
        return text if text.isprintable() and "\ufffd" not in text else f"0x{cell.hex()}"
    if isinstance(cell, list | set | np.ndarray):
        items = cell.tolist() if isinstance(cell, np.ndarray) else list(cell)
        names = [item for item in items if item is not None]
        return json.dumps(names, ensure_ascii=False) if _are_names(names) else reprlib.repr(names)
    return reprlib.repr(cell) if isinstance(cell, Mapping) else str(cell)


def _are_names(items: list[object]) -> bool:
    return all(isinstance(item, str | int) for item in items)


def rows(table: Any, value: str, complete: bool = False) -> list[list[str]]:
    """The header and the cells of a table, or of a dictionary or series from each node to its `value`."""
    table = to_pandas(table)
    if isinstance(table, Mapping | pd.Series):
        table = pd.DataFrame(table.items(), columns=["node", value])
    if not isinstance(table, pd.DataFrame):
        raise refusal(f"this {type(table).__name__} is no table", "give a file, a table or a dictionary")
    table = table.reset_index() if any(table.index.names) else table
    cells = (table.dropna() if complete else table).astype(object).to_numpy()
    return [list(map(str, table)), *(["" if pd.isna(cell) else str(cell) for cell in row] for row in cells)]


def design_rows(table: Any) -> list[list[str]]:
    """The ids come first. An index of text holds them, even if it has no name."""
    table = to_pandas(table)
    if isinstance(table, pd.DataFrame) and pd.api.types.is_string_dtype(table.index):
        table = table.rename_axis("the id")
    return rows(table, "group")


def _values(table: "pd.DataFrame | pd.Series[Any]") -> NDArray[Any]:
    try:
        return table.astype(float).to_numpy()
    except (TypeError, ValueError) as error:
        raise refusal(f"the table holds more than numbers: {error}", "drop the other columns") from None


def measurements(frame: pd.DataFrame, options: dict[str, Any]) -> tuple[Any, Any, Any]:
    """The values, the nodes and the times, which are those of a column or else the index."""
    if options.get("columns") is not None:
        raise refusal("this table takes no columns option", "make the times its index")
    if options.get("transpose"):
        return _values(frame), frame.index, _times(frame.columns)
    column = next(
        (name for name in frame if str(name).lower() in ("time", "timestamp", "date", "datetime")), None
    )
    if column is not None:
        frame = frame.set_index(column)
    return _values(frame), frame.columns, _times(frame.index)


def _times(index: "pd.Index[Any]") -> Any:
    """Row numbers say nothing. If they start again, as after `concat`, they would look like replicates."""
    is_row_number = index.name is None and pd.api.types.is_integer_dtype(index)
    is_plain = index.equals(pd.RangeIndex(len(index))) or not index.is_monotonic_increasing
    return None if is_row_number and is_plain else index


def matrix(frame: pd.DataFrame) -> tuple[Any, Any, None]:
    """The values, with rows in the order of the columns, and the nodes."""
    frame = frame.rename(index=str, columns=str)
    return _values(frame.loc[frame.columns]), frame.columns, None
