"""Turns whatever the code left in `result` into the flat table that Causette expects."""

import pandas as pd

from result_cells import column_name, encode_column
from result_frame import to_frame

# value_counts() and unnamed Series give columns with these names, which hold figures and not labels.
FIGURE_COLUMNS = ("count", "value")


def encode(result: object, max_rows: int, max_columns: int) -> dict[str, object]:
    whole = to_frame(result)
    frame = with_index_as_columns(whole.iloc[:max_rows])
    width = len(frame.columns)
    if not 1 <= width <= max_columns:
        raise ValueError(f"`result` has {width} columns. Give it between 1 and {max_columns}.")

    columns = []
    cells_by_column = []
    for name, values in frame.items():
        encoded = encode_column(values)
        columns.append({"name": column_name(name), "sql_type": encoded.sql_type})
        cells_by_column.append(encoded.cells)
    rows = list(zip(*cells_by_column, strict=True))
    return {"columns": columns, "rows": rows, "truncated": len(whole) > max_rows}


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Unlike reset_index(), this accepts an index that has the same name as a column."""
    if index_only_numbers_rows(frame):
        return frame
    # With no names, a level that is named by an integer cannot be mistaken for a position.
    index = frame.index.set_names([None] * frame.index.nlevels)
    levels = pd.DataFrame({level: index.get_level_values(level) for level in range(index.nlevels)})
    levels.columns = pd.Index(["index" if name is None else column_name(name) for name in frame.index.names])
    value_names = [column_name(name) for name in frame.columns]
    values = frame.reset_index(drop=True).set_axis(value_names, axis="columns")
    return pd.concat([levels, values], axis="columns")


def index_only_numbers_rows(frame: pd.DataFrame) -> bool:
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index.dtype):
        return False
    if isinstance(frame.index, pd.RangeIndex):
        return True
    # Other unnamed integers are left over from sorting or filtering, unless no column tells the rows apart.
    return has_label_column(frame)


def has_label_column(frame: pd.DataFrame) -> bool:
    for name, dtype in frame.dtypes.items():
        is_float = dtype.kind == "f"
        if not is_float and name not in FIGURE_COLUMNS:
            return True
    return False
