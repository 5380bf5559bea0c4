"""Turns a query's rows into a DataFrame that numpy and statsmodels accept."""

import re
from collections.abc import Iterable
from typing import Any, TypedDict

import numpy as np
import pandas as pd

INTEGER_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|BIGNUM")
FLOAT_TYPE = re.compile(r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)")
MOMENT_TYPE = re.compile(r"DATE|TIMESTAMP[A-Z_ ]*")
LARGEST_EXACT_FLOAT = 2**53


class Column(TypedDict):
    name: str
    sql_type: str


def from_batches(columns: list[Column], batches: Iterable[list[list[Any]]]) -> pd.DataFrame:
    cells: list[list[Any]] = [[] for _ in columns]
    for batch in batches:
        for gathered, more in zip(cells, zip(*batch, strict=True), strict=True):
            gathered.extend(more)
    typed: dict[str, pd.Series[Any]] = {}
    for column, gathered in zip(columns, cells, strict=True):
        typed[unused_name(column["name"], typed)] = series(gathered, column["sql_type"])
        gathered.clear()
    return pd.DataFrame(typed)


def unused_name(name: str, taken: Iterable[str]) -> str:
    candidate, repeats = name, 0
    while candidate in taken:
        repeats += 1
        candidate = f"{name}_{repeats}"
    return candidate


def series(cells: list[Any], sql_type: str) -> "pd.Series[Any]":
    if INTEGER_TYPE.fullmatch(sql_type):
        return integers([None if cell is None else int(cell) for cell in cells])
    if FLOAT_TYPE.fullmatch(sql_type):
        return pd.Series([np.nan if cell is None else float(cell) for cell in cells], dtype="float64")
    if MOMENT_TYPE.fullmatch(sql_type):
        return moments(cells, sql_type)
    if sql_type == "BOOLEAN":
        return pd.Series(cells, dtype="boolean" if None in cells else "bool")
    return pd.Series(cells, dtype=object)


def integers(cells: list[int | None]) -> "pd.Series[Any]":
    """Gaps become NaN, because statsmodels refuses pandas' nullable integers. No digit is lost to that."""
    largest = max((abs(cell) for cell in cells if cell is not None), default=0)
    if largest > np.iinfo(np.int64).max:
        return pd.Series(cells, dtype=object)
    if None not in cells:
        return pd.Series(cells, dtype="int64")
    return pd.Series(cells, dtype="float64" if largest <= LARGEST_EXACT_FLOAT else "Int64")


def moments(cells: list[str | None], sql_type: str) -> "pd.Series[Any]":
    texts = ["NaT" if cell is None or cell.endswith("infinity") else cell.removesuffix("Z") for cell in cells]
    # Nanoseconds only reach from 1677 to 2262.
    unit = "ns" if sql_type == "TIMESTAMP_NS" else "us"
    naive = pd.Series(np.array(texts, dtype=f"datetime64[{unit}]"))
    return naive.dt.tz_localize("UTC") if sql_type.endswith("TIME ZONE") else naive
