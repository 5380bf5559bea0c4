"""Chooses a DuckDB type for each column of a result, and writes its cells in the form that Causette checks for."""

import datetime as dt
import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from query_frame import LARGEST_EXACT_FLOAT

Cell = bool | int | float | str | None

# These counts include the sign bit.
BIGINT_BITS = 64
HUGEINT_BITS = 128
# For a column with no value to look at, by the kind of its numpy dtype.
TYPE_BY_DTYPE_KIND = {"b": "BOOLEAN", "i": "BIGINT", "u": "BIGINT", "f": "DOUBLE", "M": "TIMESTAMP"}


class EncodedColumn(NamedTuple):
    sql_type: str
    cells: list[Cell]


def column_name(key: object) -> str:
    """Joins the parts of a tuple, such as the key of a MultiIndex, with underscores."""
    parts = key if isinstance(key, tuple) else (key,)
    texts = [as_text(part) for part in parts]
    return "_".join(text for text in texts if text)


def encode_column(values: "pd.Series[Any]") -> EncodedColumn:
    # Iterating over the array keeps float32 as it is, where the Series would widen it.
    cells = [normalize(value) for value in values.array]
    present = [cell for cell in cells if cell is not None]
    sql_type = type_of(present) if present else TYPE_BY_DTYPE_KIND.get(values.dtype.kind, "VARCHAR")
    return EncodedColumn(sql_type, [None if cell is None else encode_cell(cell, sql_type) for cell in cells])


def normalize(value: Any) -> Any:
    """Reduces the many types of numpy and pandas to Python's own, with Timestamp for dates and None for gaps."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, pd.Period):
        return value.start_time
    if isinstance(value, np.datetime64 | dt.date):
        return pd.Timestamp(value)
    if isinstance(value, np.timedelta64):
        return pd.Timedelta(value)
    if isinstance(value, np.floating | Decimal):
        # Through text, so that 0.1 does not widen to 0.10000000149.
        return float(str(value))
    if isinstance(value, np.generic):
        return value.item()
    return value


def type_of(cells: list[Any]) -> str:
    classes = {type(cell) for cell in cells}
    if classes == {bool}:
        return "BOOLEAN"
    if classes == {int}:
        return integer_type(cells)
    if classes <= {int, float}:
        return "DOUBLE"
    if classes == {pd.Timestamp}:
        return timestamp_type(cells)
    return "VARCHAR"


def integer_type(cells: list[int]) -> str:
    bits = max(cell.bit_length() for cell in cells)
    if bits < BIGINT_BITS:
        return "BIGINT"
    if bits < HUGEINT_BITS:
        return "HUGEINT"
    return "VARCHAR"


def timestamp_type(cells: list[pd.Timestamp]) -> str:
    if not all(dt.MINYEAR <= cell.year <= dt.MAXYEAR for cell in cells):
        return "VARCHAR"
    if all(cell.tz is not None for cell in cells):
        return "TIMESTAMP WITH TIME ZONE"
    if any(cell.tz is not None for cell in cells):
        return "VARCHAR"
    are_all_midnight = all(cell == cell.normalize() for cell in cells)
    return "DATE" if are_all_midnight else "TIMESTAMP"


def encode_cell(cell: Any, sql_type: str) -> Cell:
    match sql_type:
        case "BOOLEAN":
            return bool(cell)
        case "BIGINT" | "HUGEINT":
            # A JSON reader may round a larger integer, so it is sent as a string.
            return int(cell) if abs(cell) <= LARGEST_EXACT_FLOAT else str(cell)
        case "DOUBLE":
            if math.isfinite(cell):
                return float(cell)
            return "Infinity" if cell > 0 else "-Infinity"
        case "DATE":
            return str(cell.date())
        case "TIMESTAMP":
            return str(cell.isoformat())
        case "TIMESTAMP WITH TIME ZONE":
            return f"{cell.tz_convert(None).isoformat()}Z"
        case _:
            return as_text(cell)


def as_text(value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        items = ", ".join(as_text(normalize(item)) for item in value)
        return f"[{items}]"
    # JSON readers refuse a lone surrogate, so it is replaced.
    return str(value).encode(errors="replace").decode()
