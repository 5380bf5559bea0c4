"""Turns whatever the code left in `result` into a flat table, with DuckDB's type names and Causette's cells."""

import datetime as dt
import math
import numbers
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from query_frame import LARGEST_EXACT_FLOAT, unused_name

Cell = bool | int | float | str | None
COLLECTIONS = (list, tuple, set, frozenset, range, np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)
SCALARS = (str, bytes, numbers.Number, np.generic, dt.date, dt.time, dt.timedelta, pd.Period, pd.Interval)


def encode(result: object, max_rows: int, max_columns: int) -> dict[str, object]:
    whole = as_frame(result)
    frame = with_index_as_columns(whole.iloc[:max_rows])
    if not 1 <= frame.shape[1] <= max_columns:
        raise ValueError(f"`result` has {frame.shape[1]} columns. Give it between 1 and {max_columns}.")
    columns, cells = [], []
    for name, values in frame.items():
        sql_type, encoded = encode_column(values)
        columns.append({"name": label(name), "sql_type": sql_type})
        cells.append(encoded)
    return {"columns": columns, "rows": list(zip(*cells, strict=True)), "truncated": len(whole) > max_rows}


def as_frame(result: Any) -> pd.DataFrame:
    if isinstance(result, pd.DataFrame):
        return result
    if isinstance(result, pd.Series):
        return result.to_frame("value" if result.name is None else result.name)
    if is_scalar(result):
        return pd.DataFrame({"result": [result]})
    if (fields := fields_of(result)) is not None:
        return from_mapping(fields)
    if isinstance(result, np.ndarray) and result.dtype.names:
        return pd.DataFrame(result)
    if isinstance(result, COLLECTIONS):
        return from_items(list(result))
    raise TypeError(f"`result` is a {type(result).__name__}. Make it a DataFrame, a Series, a dict or a scalar.")


def is_scalar(value: object) -> bool:
    is_dimensionless = isinstance(value, np.ndarray) and value.ndim == 0
    return value is None or value is pd.NA or isinstance(value, SCALARS) or is_dimensionless


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """Named tuples count, and so do the results of scipy's tests."""
    if isinstance(value, Mapping):
        return value
    if not hasattr(value, "_asdict"):
        return None
    # scipy keeps a test's whole input in private fields.
    return {name: field for name, field in value._asdict().items() if not name.startswith("_")}


def from_mapping(fields: Mapping[Any, Any]) -> pd.DataFrame:
    values = list(fields.values())
    if values and all(isinstance(value, pd.Series) for value in values):
        return pd.DataFrame(dict(fields))
    is_columnar = all(map(is_column, values))
    # Tuples alone are intervals, not columns of two rows.
    if is_columnar and len({len(value) for value in values}) == 1 and not all(isinstance(v, tuple) for v in values):
        return pd.DataFrame({name: list(value) for name, value in fields.items()})
    if values and all(isinstance(value, Mapping) and value.keys() == values[0].keys() for value in values):
        return from_items(values).set_axis(pd.Index(list(fields), name="name", tupleize_cols=False))
    return from_items([fields])


def is_column(value: Any) -> bool:
    return isinstance(value, (*COLLECTIONS, pd.Series)) and not is_scalar(value) and all(map(is_scalar, value))


def from_items(items: list[Any]) -> pd.DataFrame:
    if all(is_scalar(item) for item in items):
        return pd.DataFrame({"value": pd.Series(items, dtype=object)})
    return pd.DataFrame([flattened(item, ()) for item in items], dtype=object)


def flattened(value: Any, path: tuple[object, ...]) -> dict[str, object]:
    """One row, in which each leaf is named by its path. A pair is taken for an interval if it is in order."""
    if is_scalar(value):
        return {label(path) or "value": value}
    parts: list[tuple[object, object]]
    if (fields := fields_of(value)) is not None:
        parts = list(fields.items())
    elif isinstance(value, pd.DataFrame):
        parts = list(value.iterrows())
    elif isinstance(value, pd.Series) and list(value.index) != list(range(len(value))):
        parts = list(value.items())
    elif isinstance(value, (*COLLECTIONS, pd.Series)):
        items = list(value)
        is_interval = len(items) == 2 and all(isinstance(item, float) for item in items) and items[0] <= items[1]
        parts = list(zip(("low", "high"), items, strict=True) if is_interval and path else enumerate(items, 1))
    else:
        raise TypeError(f"`result` holds a {type(value).__name__}. Keep only numbers, dates and text in it.")
    row: dict[str, object] = {}
    for key, part in parts:
        for name, leaf in flattened(part, (*path, key)).items():
            row[unused_name(name, row)] = leaf
    return row


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    if is_only_numbered(frame):
        return frame
    index = frame.index.set_names([None] * frame.index.nlevels)
    levels = pd.DataFrame({level: index.get_level_values(level) for level in range(index.nlevels)})
    levels.columns = pd.Index(["index" if name is None else label(name) for name in frame.index.names])
    values = frame.reset_index(drop=True).set_axis([label(name) for name in frame.columns], axis="columns")
    return pd.concat([levels, values], axis="columns")


def is_only_numbered(frame: pd.DataFrame) -> bool:
    """Unnamed integers are left over from sorting or filtering, unless nothing else tells the rows apart."""
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index.dtype):
        return False
    has_labels = any(dtype.kind != "f" and name not in ("count", "value") for name, dtype in frame.dtypes.items())
    return has_labels or isinstance(frame.index, pd.RangeIndex)


def label(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return "_".join(text for part in parts if (text := as_text(part)))


def encode_column(values: "pd.Series[Any]") -> tuple[str, list[Cell]]:
    # Iterating over the array keeps float32 as it is, where the Series would widen it.
    cells = [plain(value) for value in values.array]
    present = [cell for cell in cells if cell is not None]
    sql_type = type_of(present) if present else type_of_empty(values)
    return sql_type, [None if cell is None else encode_cell(cell, sql_type) for cell in cells]


def plain(value: Any) -> Any:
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
    return value.item() if isinstance(value, np.generic) else value


def type_of(cells: list[Any]) -> str:
    kinds = {type(cell) for cell in cells}
    if kinds == {bool}:
        return "BOOLEAN"
    if kinds == {int}:
        bits = max(cell.bit_length() for cell in cells)
        return "BIGINT" if bits < 64 else "HUGEINT" if bits < 128 else "VARCHAR"
    if kinds <= {int, float}:
        return "DOUBLE"
    if kinds == {pd.Timestamp} and all(1 <= cell.year <= 9999 for cell in cells):
        if all(cell.tz is not None for cell in cells):
            return "TIMESTAMP WITH TIME ZONE"
        if all(cell.tz is None for cell in cells):
            return "DATE" if all(cell == cell.normalize() for cell in cells) else "TIMESTAMP"
    return "VARCHAR"


def type_of_empty(values: "pd.Series[Any]") -> str:
    return {"b": "BOOLEAN", "i": "BIGINT", "u": "BIGINT", "f": "DOUBLE", "M": "TIMESTAMP"}.get(
        values.dtype.kind, "VARCHAR"
    )


def encode_cell(cell: Any, sql_type: str) -> Cell:
    match sql_type:
        case "BOOLEAN":
            return bool(cell)
        case "BIGINT" | "HUGEINT":
            return int(cell) if abs(cell) <= LARGEST_EXACT_FLOAT else str(cell)
        case "DOUBLE":
            return float(cell) if math.isfinite(cell) else "Infinity" if cell > 0 else "-Infinity"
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
        return f"[{', '.join(as_text(plain(item)) for item in value)}]"
    # JSON readers refuse a lone surrogate.
    return str(value).encode(errors="replace").decode()
