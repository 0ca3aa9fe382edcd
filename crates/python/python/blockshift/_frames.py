"""The three things that a pandas table can be: edges, measurements or a matrix."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from blockshift._core import Source
from blockshift._memory import labels, refusal

ENDS = ("time", "source", "target")


def edge_table(frame: pd.DataFrame, options: dict[str, Any]) -> Source:
    """The plainest tables are handed over as they are. Others go as CSV, to have their columns guessed."""
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.rename_axis([name or "time" for name in frame.index.names]).reset_index()
    for name in frame.select_dtypes("timedelta"):
        frame = frame.copy(deep=False)
        frame[name] = frame[name].dt.total_seconds()
    is_plain = sorted(map(str, frame)) in (sorted(ENDS), sorted([*ENDS, "weight"]))
    has_words = "weight" in frame and not pd.api.types.is_numeric_dtype(frame["weight"])
    if not is_plain or has_words or options.get("columns") is not None:
        has_header = not pd.api.types.is_integer_dtype(frame.columns)
        return Source.file(frame.to_csv(index=False, header=has_header).encode())
    time, source, target = (_coded(frame[role]) for role in ENDS)
    weight = np.ascontiguousarray(_values(frame["weight"])) if "weight" in frame else None
    return Source.events(time, source, target, weight)


def _coded(column: "pd.Series[Any]") -> tuple[NDArray[np.uint32], list[str]]:
    """A missing cell has the code -1, which is past every label."""
    codes, distinct = pd.factorize(column)
    return codes.astype(np.uint32), labels(str(column.name), distinct) or []


def _values(table: "pd.DataFrame | pd.Series[Any]") -> NDArray[Any]:
    try:
        return table.astype(float).to_numpy()
    except (TypeError, ValueError) as error:
        raise refusal(f"the table holds more than numbers: {error}", "drop the other columns") from None


def measurements(frame: pd.DataFrame, options: dict[str, Any]) -> tuple[Any, Any, Any]:
    """The values, the nodes and the times. A `time` or `date` column gives the times, or else the index."""
    if options.get("columns") is not None:
        raise refusal("a table of measurements takes no columns option", "make the times its index")
    if options.get("transpose"):
        return _values(frame), frame.index, _times(frame.columns)
    column = next((name for name in frame if str(name).lower() in ("time", "date")), None)
    if column is not None:
        frame = frame.set_index(column)
    return _values(frame), frame.columns, _times(frame.index)


def _times(index: "pd.Index[Any]") -> Any:
    """Row numbers that start again, as after `concat`, would look like replicates."""
    is_row_number = index.name is None and pd.api.types.is_integer_dtype(index)
    return None if is_row_number and not index.is_monotonic_increasing else index


def matrix(frame: pd.DataFrame) -> tuple[Any, Any, None]:
    """The values, with rows in the order of the columns, and the nodes."""
    frame = frame.rename(index=str, columns=str)
    return _values(frame.loc[frame.columns]), frame.columns, None
