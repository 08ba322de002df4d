"""Node ids are text. This turns a column of any type into the ids that a CSV file would give."""

from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.errors import CoevoError

if TYPE_CHECKING:
    import pandas as pd


def ids_as_text(column: "pa.Array | pa.ChunkedArray | pd.Series") -> pa.Array | pa.ChunkedArray:
    """Trims outer spaces, and writes whole numbers as their digits: 17.0 is "17".

    Nulls and NaN become null, and blank text becomes "". The result has the type `string`; it is
    chunked only if the column is, or if it is too long for one array. Raises CoevoError for floats
    that may not be the ids they were made from: fractions, and those too large to be exact.
    """
    if not isinstance(column, pa.Array | pa.ChunkedArray):
        column = _from_pandas(column)
    if isinstance(column, pa.ChunkedArray):
        return pa.chunked_array([_array_as_text(chunk) for chunk in column.chunks], pa.string())
    return _array_as_text(column)


def _from_pandas(column: "pd.Series") -> pa.Array | pa.ChunkedArray:
    from pandas import SparseDtype
    from pandas.api.types import infer_dtype

    if isinstance(column.dtype, SparseDtype):
        column = column.sparse.to_dense()
    try:
        if column.dtype == "category":
            column = column.cat.remove_unused_categories()
            codes = column.cat.codes.to_numpy()
            return _from_pandas(column.cat.categories.to_series()).take(
                pa.array(codes, mask=codes < 0)
            )
        # Arrow would turn a mix of integers and floats into floats, and so round the integers.
        if column.dtype != object or infer_dtype(column, skipna=True) == "string":
            return pa.array(column, from_pandas=True)
        values = zip(column, column.isna(), strict=True)
        texts = [None if missing else _value_as_text(value) for value, missing in values]
        return pa.array(texts, pa.string())
    except (pa.ArrowException, UnicodeError) as error:
        raise _not_ids(column.dtype, error) from error


def _array_as_text(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        return _array_as_text(array.dictionary_decode())
    if pa.types.is_integer(array.type):
        return array.cast(pa.string())
    if pa.types.is_floating(array.type):
        values = array.to_numpy(zero_copy_only=False)
        missing = np.isnan(values)
        return pa.array(_whole(np.where(missing, 0, values)), mask=missing).cast(pa.string())
    if pa.types.is_decimal(array.type) or isinstance(array.type, pa.BaseExtensionType):
        texts = [None if value is None else _value_as_text(value) for value in array.to_pylist()]
        array = pa.array(texts, pa.string())
    try:
        return pc.ascii_trim(array.cast(pa.string()), " ")
    except pa.ArrowException as error:
        raise _not_ids(array.type, error) from error


def _value_as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return str(_whole(np.array([value]))[0])
    if isinstance(value, Decimal) and value.is_finite():
        return str(int(value)) if value == int(value) else f"{value:f}"
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list | tuple | set | dict | np.ndarray):
        raise _not_ids(type(value).__name__, f"{value!r} is no single value")
    return str(value)


def _whole(floats: np.ndarray) -> np.ndarray:
    # From here on, two integers round to one float.
    limit = 2 ** (np.finfo(floats.dtype).nmant + 1)
    too_large = np.abs(floats) >= limit
    if too_large.any():
        raise CoevoError(
            f"The id {floats[too_large][0]} is a {floats.dtype}, and too large to be exact: from "
            f"{limit:,} on, different ids become one. Read or store the ids as text or integers, "
            "from the original data."
        )
    fractional = floats != np.floor(floats)
    if fractional.any():
        raise CoevoError(
            f"The id {floats[fractional][0]} is a float that is not a whole number. Check that "
            "this column holds the ids, and if so read or store it as text."
        )
    return floats.astype(np.int64)


def _not_ids(column_type: object, reason: object) -> CoevoError:
    return CoevoError(
        f"Values of type {column_type} cannot be read as ids ({reason}). "
        "Use a column of UTF-8 text or of integers."
    )
