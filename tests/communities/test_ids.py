from decimal import Decimal
from uuid import UUID

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from coevo_spark import CoevoError, cpm
from coevo_spark.reading.ids import Cells, cell_texts, ids_of
from tests.communities.examples import lists
from tests.logs import state
from tests.reading.reader import read_sources


def ids_in(column):
    texts = pa.array(cell_texts(column).to_pylist(), pa.string())
    return ids_of([Cells(texts, CoevoError)])[0].to_pylist()


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([" a b ", "\ta", " ", None]), ["a b", "a", None, None]),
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
    assert ids_in(column) == expected


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1 - 2**53, 2**53 - 1)), st.sampled_from(["int64", "float64", "O"]))
def test_whole_numbers_give_their_digits(numbers, dtype):
    assert ids_in(pd.Series(numbers, dtype=dtype)) == list(map(str, numbers))


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (pa.array([1.0, 2.0**53]), "floating-point type has damaged"),
        (pa.array([-(2.0**24)], pa.float32()), "floating-point type has damaged"),
        (pd.Series([np.inf]), "not a whole number"),
        (pd.Series(["a", np.float32(2**24)]), "floating-point type has damaged"),
        (pd.Series([1e20], dtype="category"), "floating-point type has damaged"),
        (pd.Series([1.5]), "not a whole number"),
        (pa.array([[1]]), "cannot be read as ids"),
        (pa.array([b"\xff"]), "cannot be read as ids"),
        (pd.Series([(1, 2)]), "holds lists"),
        (pd.Series(["\ud800"], dtype=object), "cannot be read as ids"),
    ],
)
def test_what_is_no_exact_id_is_refused(column, cause):
    with pytest.raises(CoevoError, match=cause):
        ids_in(column)


TEXTS = ["1", "2", "3", "1.0", "2.0", "3.00", " 2", "\t3", "001", "002", "003", "1,000", "1e+05"]
TEXTS += ["100000", "1000", "1.5", "é", "e\u0301", "a", "A", "NA"]
SPOILERS = ["", "\\N", "#N/A", None, 1.5, 2.0**53]


@st.composite
def columns(draw, length):
    dtype, values = draw(
        st.sampled_from(
            [
                ("string", TEXTS),
                ("category", TEXTS),
                (object, TEXTS[3:6]),
                (object, [*TEXTS, 1, 2.0, Decimal("3.0"), True, np.float32(2), b"a"]),
                (object, [*TEXTS[:3], *SPOILERS]),
                *((dtype, [1, 2, 3, 1000]) for dtype in ("int32", "uint64", "float32")),
            ]
        )
    )
    cells = st.lists(st.sampled_from(values), min_size=length, max_size=length)
    return pd.Series(draw(cells), dtype=dtype)


edge_frames = st.integers(1, 5).flatmap(
    lambda length: st.fixed_dictionaries({"src": columns(length), "dst": columns(length)})
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(edge_frames)
@example({"src": ["1", "2", "3"], "dst": ["2.0", "3.0", "1.0"]})
@example({"src": ["001", "002", "003"], "dst": [2, 3, 1]})
def test_the_functions_and_a_study_find_the_same_nodes(spark, tmp_path, ends):
    edges = pd.DataFrame(ends)
    try:
        log, top = state(time=False, split=False), {"id_case": "keep"}
        pairs = read_sources(tmp_path, spark, {"log": edges}, top, log=log).pairs()
    except CoevoError:
        with pytest.raises(CoevoError):
            cpm(edges, k=2)
        return
    expected = nx.connected_components(nx.Graph(pairs))
    assert sorted(lists(cpm(edges, k=2))) == sorted(map(sorted, expected))
