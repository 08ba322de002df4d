from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coevo_spark import CoevoError
from coevo_spark.reading.ids import ids_as_text


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([" a b ", "\ta", " ", None]), ["a b", "\ta", "", None]),
        (pa.array([" é "], pa.large_string()), ["é"]),
        (pa.array([b" a"]), ["a"]),
        (pa.array([2**64 - 1, None], pa.uint64()), ["18446744073709551615", None]),
        (pa.array([17.0, -0.0, 1e15, np.nan, None]), ["17", "0", "1" + "0" * 15, None, None]),
        (pa.array([2**24 - 1, None], pa.float32()), ["16777215", None]),
        (pa.array([Decimal("17.00"), Decimal("1.50"), None]), ["17", "1.50", None]),
        (pa.array([" a", None, " a"]).dictionary_encode(), ["a", None, "a"]),
        (pa.nulls(1), [None]),
        (pa.chunked_array([[1], [], [2]]), ["1", "2"]),
        (pa.chunked_array([], pa.int64()), []),
        (pd.Series([2**53 + 1, None], dtype="Int64"), ["9007199254740993", None]),
        (pd.Series([" a", None], dtype="string"), ["a", None]),
        (pd.Series([" a", np.nan, pd.NA], dtype=object), ["a", None, None]),
        (pd.Series([2**53 + 1, 17.0], dtype=object), ["9007199254740993", "17"]),
        (pd.Series([10**30, " 007", np.int8(7), None]), ["1" + "0" * 30, "007", "7", None]),
        (pd.Series([UUID(int=0), True, b"a"]), [str(UUID(int=0)), "true", "a"]),
        (pd.Series([7, " a", None], dtype="category"), ["7", "a", None]),
        (pd.Series([1.0, 1e20], dtype="category")[:1], ["1"]),
        (pd.Series([None], dtype="category"), [None]),
        (pd.Series([3.0, np.nan], dtype="Sparse[float]"), ["3", None]),
    ],
)
def test_columns_become_text(column, expected):
    text = ids_as_text(column)
    assert text.type == pa.string()
    assert text.to_pylist() == expected


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1 - 2**53, 2**53 - 1)), st.sampled_from(["int64", "float64", "O"]))
def test_whole_numbers_give_their_digits(numbers, dtype):
    assert ids_as_text(pd.Series(numbers, dtype=dtype)).to_pylist() == list(map(str, numbers))


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (pa.array([1.0, 2.0**53]), "too large to be exact"),
        (pa.array([-(2.0**24)], pa.float32()), "too large to be exact"),
        (pd.Series([np.inf]), "too large to be exact"),
        (pd.Series(["a", np.float32(2**24)]), "too large to be exact"),
        (pd.Series([1e20], dtype="category"), "too large to be exact"),
        (pd.Series([1.5]), "not a whole number"),
        (pa.array([[1]]), "cannot be read as ids"),
        (pa.array([b"\xff"]), "cannot be read as ids"),
        (pd.Series([(1, 2)]), "cannot be read as ids"),
        (pd.Series(["\ud800"], dtype=object), "cannot be read as ids"),
    ],
)
def test_what_is_no_exact_id_is_refused(column, cause):
    with pytest.raises(CoevoError, match=cause):
        ids_as_text(column)
