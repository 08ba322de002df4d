"""Community detection on pandas frames. It needs no Spark session."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.communities.graph import Communities, Graph
from coevo_spark.errors import CoevoError
from coevo_spark.reading.ids import ids_as_text


def cnm(edges: pd.DataFrame) -> pd.DataFrame:
    """Partitions a graph by exact greedy modularity (Clauset, Newman and Moore 2004).

    `edges` has the columns `src` and `dst`. Direction, repeats and self-links are ignored, and ids
    are taken as text. A community is named by its smallest id, and among equal gains the smallest
    pair of names merges first, so the order of the rows does not matter.

    Returns the columns `community` and `node`. Communities of every size are kept, numbered from 0
    by falling size, then by their sorted lists of ids.
    """
    graph = _graph(edges)
    return _members(graph, graph.cnm())


def cpm(edges: pd.DataFrame, k: int = 3) -> pd.DataFrame:
    """Finds overlapping communities by exact clique percolation (Palla et al. 2005).

    A community is the union of k-cliques that reach one another through k − 1 shared nodes, so a
    node may be in several or in none. `edges` and the result are as for `cnm`. Raises CoevoError
    if so many cliques overlap that the work would pass its budget.
    """
    graph = _graph(edges)
    return _members(graph, graph.cpm(k))


def _graph(edges: pd.DataFrame) -> Graph:
    if not isinstance(edges, pd.DataFrame):
        raise CoevoError(
            f"edges is a {type(edges).__module__}.{type(edges).__name__}, not a pandas DataFrame. "
            'Pass one such as pd.DataFrame(pairs, columns=["src", "dst"]), or call toPandas() on '
            "a Spark frame."
        )
    return Graph.from_ids(_ends(edges, "src"), _ends(edges, "dst"))


def _ends(edges: pd.DataFrame, name: str) -> pa.Array | pa.ChunkedArray:
    columns = list(edges.columns)
    if columns.count(name) != 1:
        raise CoevoError(
            f"edges needs one column named {name!r}, but its columns are {columns}. "
            "Rename those that hold a link's two ends to 'src' and 'dst'."
        )
    ids = ids_as_text(edges[name])
    blank = pc.equal(pc.binary_length(ids), 0).fill_null(True)
    if pc.any(blank).as_py():
        rows = edges.index[np.asarray(blank)]
        raise CoevoError(
            f"{name!r} is missing or empty in {len(rows):,} of {len(edges):,} rows, first at index "
            f"{rows[0]}. Drop those rows or give them ids. If ids such as NA were read as missing, "
            "read the file with keep_default_na=False."
        )
    return ids


def _members(graph: Graph, found: Communities) -> pd.DataFrame:
    nodes = graph.ids.take(found.node).to_pandas(deduplicate_objects=False)
    return pd.DataFrame({"community": found.community, "node": nodes})
