"""Turns a query's rows into a DataFrame that numpy and statsmodels accept."""

import re
from collections.abc import Container, Iterable
from typing import Any, TypedDict

import numpy as np
import pandas as pd

INTEGER_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|BIGNUM")
FLOAT_TYPE = re.compile(r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)")
DATETIME_TYPE = re.compile(r"DATE|TIMESTAMP[A-Z_ ]*")
LARGEST_EXACT_FLOAT = 2**53


class Column(TypedDict):
    name: str
    sql_type: str


def from_batches(columns: list[Column], batches: Iterable[list[list[Any]]]) -> pd.DataFrame:
    cells_by_column: list[list[Any]] = [[] for _ in columns]
    for rows in batches:
        batch_by_column = zip(*rows, strict=True)
        for cells, new_cells in zip(cells_by_column, batch_by_column, strict=True):
            cells.extend(new_cells)

    series_by_name: dict[str, pd.Series[Any]] = {}
    for column, cells in zip(columns, cells_by_column, strict=True):
        name = unused_name(column["name"], series_by_name)
        series_by_name[name] = to_series(cells, column["sql_type"])
        # Frees each column as soon as it is converted, since memory is limited.
        cells.clear()
    return pd.DataFrame(series_by_name)


def unused_name(name: str, taken: Container[str]) -> str:
    """The first of `name`, `name_1`, `name_2`... that is free."""
    candidate = name
    suffix = 0
    while candidate in taken:
        suffix += 1
        candidate = f"{name}_{suffix}"
    return candidate


def to_series(cells: list[Any], sql_type: str) -> "pd.Series[Any]":
    if INTEGER_TYPE.fullmatch(sql_type):
        return integer_series([None if cell is None else int(cell) for cell in cells])
    if FLOAT_TYPE.fullmatch(sql_type):
        return pd.Series([np.nan if cell is None else float(cell) for cell in cells], dtype="float64")
    if DATETIME_TYPE.fullmatch(sql_type):
        return datetime_series(cells, sql_type)
    if sql_type == "BOOLEAN":
        return pd.Series(cells, dtype="boolean" if None in cells else "bool")
    return pd.Series(cells, dtype=object)


def integer_series(cells: list[int | None]) -> "pd.Series[Any]":
    largest = max((abs(cell) for cell in cells if cell is not None), default=0)
    if largest > np.iinfo(np.int64).max:
        return pd.Series(cells, dtype=object)
    if None not in cells:
        return pd.Series(cells, dtype="int64")
    # statsmodels refuses pandas' nullable integers, so floats with NaN are used unless they would lose a digit.
    if largest <= LARGEST_EXACT_FLOAT:
        return pd.Series(cells, dtype="float64")
    return pd.Series(cells, dtype="Int64")


def datetime_series(cells: list[str | None], sql_type: str) -> "pd.Series[Any]":
    texts = ["NaT" if cell is None or cell.endswith("infinity") else cell.removesuffix("Z") for cell in cells]
    # Nanoseconds can only hold the years 1677 to 2262, so they are used only for the type that has them.
    unit = "ns" if sql_type == "TIMESTAMP_NS" else "us"
    series: pd.Series[pd.Timestamp] = pd.Series(np.array(texts, dtype=f"datetime64[{unit}]"))
    if sql_type.endswith("TIME ZONE"):
        return series.dt.tz_localize("UTC")
    return series
