import pyarrow as pa
import pytest

from coevo_spark import CoevoError
from coevo_spark.communities.graph import Graph
from coevo_spark.communities.methods import CNM, CPM
from tests.communities.examples import graph


@pytest.mark.parametrize("text", [pa.string(), pa.large_string()])
def test_chunks_slices_repeats_and_self_links(text):
    src = pa.chunked_array([["b", "a"], [], ["😀", "alone", "b"]], text)
    dst = pa.array(["cut off", "a", "b", "\uffff", "alone", "B"]).slice(1)
    built = Graph.from_ids(src, dst)
    assert built.ids.equals(pa.array(["B", "a", "b", "\uffff", "😀"]))
    assert built.edge_count == 3


@pytest.mark.parametrize(
    "ends", [pa.chunked_array([], pa.string()), pa.array([], pa.string()), pa.array(["loop"])]
)
def test_an_empty_graph(ends):
    empty = Graph.from_ids(ends, ends)
    assert (len(empty.ids), empty.edge_count) == (0, 0)
    for found in (
        CNM().detect(empty),
        CNM().detect(empty.as_part_of(5)),
        *(CPM(k).detect(empty) for k in (2, 3, 4)),
    ):
        for column in (found.community, found.node, found.sizes):
            assert (len(column), column.dtype) == (0, "int64")
        assert found.modularity_numerator == 0


def test_ends_must_pair_up():
    for dst in (["b", "c"], [None]):
        with pytest.raises(ValueError, match="same length and no nulls"):
            Graph.from_ids(pa.array(["a"]), pa.array(dst, pa.string()))


def test_total_edges_is_checked_and_exact_up_to_its_limit():
    triangle = graph(["ab", "bc", "ca"])
    assert (
        CNM().detect(triangle.as_part_of(2**32 - 1)).modularity_numerator
        == 4 * (2**32 - 1) * 3 - 6**2
    )
    with pytest.raises(CoevoError, match="min_links"):
        CNM().detect(triangle.as_part_of(2**32))
    with pytest.raises(ValueError, match="total_edges"):
        triangle.as_part_of(2)


def test_memory_estimates():
    assert CPM(5).bytes_needed(200, 100) < 100_000_000
    assert CNM().bytes_needed(10**6, 10**7) < CNM().bytes_needed(10**7, 10**7)
    assert CPM(3).bytes_needed(10**6, 10**7) < CPM(4).bytes_needed(10**6, 10**7)
