"""Gives the shape of a DataFrame to any usual result: a scalar, a list, a dict, or the result of a scipy test."""

import datetime as dt
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from query_frame import unused_name
from result_cells import column_name

COLLECTIONS = (list, tuple, set, frozenset, range, np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)
SCALARS = (str, bytes, numbers.Number, np.generic, dt.date, dt.time, dt.timedelta, pd.Period, pd.Interval)

# The keys that lead to a value inside nested results.
KeyPath = tuple[object, ...]


def to_frame(result: Any) -> pd.DataFrame:
    if isinstance(result, pd.DataFrame):
        return result
    if isinstance(result, pd.Series):
        return result.to_frame("value" if result.name is None else result.name)
    if is_scalar(result):
        return pd.DataFrame({"result": [result]})
    fields = fields_of(result)
    if fields is not None:
        return from_mapping(fields)
    if isinstance(result, np.ndarray) and result.dtype.names:
        return pd.DataFrame(result)
    if isinstance(result, COLLECTIONS):
        return from_items(list(result))
    raise TypeError(f"`result` is a {type(result).__name__}. Make it a DataFrame, a Series, a dict or a scalar.")


def is_scalar(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 0
    return value is None or value is pd.NA or isinstance(value, SCALARS)


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """The fields of a mapping, of a named tuple or of the result of a scipy test. None for anything else."""
    if isinstance(value, Mapping):
        return value
    if not hasattr(value, "_asdict"):
        return None
    # scipy keeps a test's whole input in private fields.
    return {name: field for name, field in value._asdict().items() if not name.startswith("_")}


def from_mapping(fields: Mapping[Any, Any]) -> pd.DataFrame:
    values = list(fields.values())
    if not values:
        return from_items([fields])
    if all(isinstance(value, pd.Series) for value in values):
        return pd.DataFrame(dict(fields))
    if are_columns(values):
        return pd.DataFrame({name: list(value) for name, value in fields.items()})
    if are_rows(values):
        row_names = pd.Index(list(fields), name="name", tupleize_cols=False)
        return from_items(values).set_axis(row_names)
    return from_items([fields])


def are_columns(values: list[Any]) -> bool:
    """Whether these are sequences of scalars, all of one length."""
    if not all(is_column(value) for value in values):
        return False
    # If there are only tuples, they are intervals and not columns of two rows.
    if all(isinstance(value, tuple) for value in values):
        return False
    lengths = {len(value) for value in values}
    return len(lengths) == 1


def is_column(value: Any) -> bool:
    return is_sequence(value) and not is_scalar(value) and all(is_scalar(item) for item in value)


def is_sequence(value: object) -> bool:
    return isinstance(value, (*COLLECTIONS, pd.Series))


def are_rows(values: list[Any]) -> bool:
    """Whether these are mappings that all have the same keys."""
    return all(isinstance(value, Mapping) and value.keys() == values[0].keys() for value in values)


def from_items(items: list[Any]) -> pd.DataFrame:
    if all(is_scalar(item) for item in items):
        return pd.DataFrame({"value": pd.Series(items, dtype=object)})
    return pd.DataFrame([to_row(item, path=()) for item in items], dtype=object)


def to_row(value: Any, path: KeyPath) -> dict[str, object]:
    """Flattens a nested value into one row, in which each scalar is named after its path."""
    if is_scalar(value):
        return {column_name(path) or "value": value}
    row: dict[str, object] = {}
    for key, part in parts_of(value, path):
        for name, scalar in to_row(part, (*path, key)).items():
            row[unused_name(name, row)] = scalar
    return row


def parts_of(value: Any, path: KeyPath) -> list[tuple[object, object]]:
    """What a container holds, each part with its key. Parts that have no key are numbered from 1."""
    fields = fields_of(value)
    if fields is not None:
        return list(fields.items())
    if isinstance(value, pd.DataFrame):
        return list(value.iterrows())
    if isinstance(value, pd.Series) and list(value.index) != list(range(len(value))):
        return list(value.items())
    if not is_sequence(value):
        raise TypeError(f"`result` holds a {type(value).__name__}. Keep only numbers, dates and text in it.")
    items = list(value)
    # A pair with no name is a row of two cells, and not an interval.
    if path and is_interval(items):
        return [("low", items[0]), ("high", items[1])]
    return list(enumerate(items, start=1))


def is_interval(items: list[Any]) -> bool:
    """Whether these are two floats in increasing order."""
    match items:
        case [float(low), float(high)]:
            return low <= high
        case _:
            return False
