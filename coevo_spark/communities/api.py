"""Community detection on pandas frames. It needs no Spark session."""

from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.communities.graph import Graph
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.methods import CNM, CPM, Leiden
from coevo_spark.communities.methods.leiden import Resolution
from coevo_spark.errors import CoevoError
from coevo_spark.reading.ids import PADDED, UNUSUAL, Cells, cell_texts, ids_of, refuse_lost_zeros

Texts: TypeAlias = pa.Array | pa.ChunkedArray
_ENDS = ("src", "dst")


def cnm(edges: pd.DataFrame) -> pd.DataFrame:
    """Partitions a graph by exact greedy modularity (Clauset, Newman and Moore 2004).

    `edges` has the columns `src` and `dst`. Direction, repeats and self-links are ignored, and ids
    are taken as text. A community is named by its smallest id, and among equal gains the smallest
    pair of names merges first, so the order of the rows does not matter.

    Returns the columns `community` and `node`. Communities of every size are kept, numbered from 0
    by falling size, then by their sorted lists of ids.

    >>> cnm(pd.read_csv("edges.csv", dtype=str))
    """
    graph = _graph(edges)
    return _members(graph, CNM().detect(graph))


def cpm(edges: pd.DataFrame, k: int = 3) -> pd.DataFrame:
    """Finds overlapping communities by exact clique percolation (Palla et al. 2005).

    A community is the union of k-cliques that reach one another through k − 1 shared nodes, so a
    node may be in several or in none. `edges` is as for `cnm`. Raises CoevoError if so many
    cliques overlap that the work would pass its budget.

    Returns the columns `community` and `node`, as `cnm` does.

    >>> cpm(pd.read_csv("edges.csv", dtype=str), k=4)
    """
    graph = _graph(edges)
    return _members(graph, CPM(k).detect(graph))


def leiden(edges: pd.DataFrame, resolution: Resolution = "auto", seed: int = 0) -> pd.DataFrame:
    """Partitions a graph into connected communities (Traag, Waltman and van Eck 2019).

    A higher `resolution` gives smaller communities: 1 is plain modularity, and "auto" estimates it
    from the graph (Newman 2016). What is random follows from `seed` and the ids, so the order of
    the rows does not matter. `edges` is as for `cnm`.

    Returns the columns `community` and `node`, as `cnm` does. The frame's `attrs["resolution"]` is
    the resolution that was used.

    >>> leiden(pd.read_csv("edges.csv", dtype=str), resolution=2)
    """
    method, graph = Leiden(resolution, seed), _graph(edges)
    found = method.detect(graph)
    members = _members(graph, found)
    members.attrs["resolution"] = found.resolution
    return members


def _graph(edges: pd.DataFrame) -> Graph:
    if not isinstance(edges, pd.DataFrame):
        raise CoevoError(
            f"edges is a {type(edges).__module__}.{type(edges).__name__}, not a pandas DataFrame. "
            'Pass one such as pd.DataFrame(pairs, columns=["src", "dst"]), or call toPandas() on '
            "a Spark frame."
        )
    cells = {name: _cells(edges, name) for name in _ENDS}
    ids = _ids(cells)
    for name, column in ids.items():
        if column.null_count:
            rows = edges.index[np.asarray(column.is_null())]
            raise CoevoError(
                f"{name!r} is missing or empty in {len(rows):,} of {len(edges):,} rows, first at "
                f"index {rows[0]}. Drop those rows or give them ids. If ids such as NA were read "
                "as missing, read the file with keep_default_na=False."
            )
    if any(_holds(column, PADDED) for column in ids.values()):
        _check_leading_zeros(ids)
    return Graph.from_ids(ids["src"], ids["dst"])


def _cells(edges: pd.DataFrame, name: str) -> Texts:
    columns = list(edges.columns)
    if columns.count(name) != 1:
        raise CoevoError(
            f"edges needs one column named {name!r}, but its columns are {columns}. "
            "Rename those that hold a link's two ends to 'src' and 'dst'."
        )
    try:
        return cell_texts(edges[name])
    except CoevoError as error:
        raise CoevoError(f"edges[{name!r}]: {error}") from None


def _ids(cells: dict[str, Texts]) -> dict[str, Texts]:
    if not any(_holds(column, UNUSUAL) for column in cells.values()):
        return cells
    distinct = [Cells(column.unique(), partial(_error, name)) for name, column in cells.items()]
    return {
        name: ids.take(pc.index_in(cells[name], column.texts))
        for name, column, ids in zip(cells, distinct, ids_of(distinct), strict=True)
    }


def _check_leading_zeros(ids: dict[str, Texts]) -> None:
    distinct = pd.concat(
        [
            pd.DataFrame({"column": name, "node": column.unique().to_pandas()})
            for name, column in ids.items()
        ],
        ignore_index=True,
    )
    refuse_lost_zeros(distinct[distinct.node.str.fullmatch("[0-9]+")], repr)


def _holds(column: Texts, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())


def _error(name: str, cause: str) -> CoevoError:
    return CoevoError(f"The column {name!r} {cause}")


def _members(graph: Graph, found: Grouping) -> pd.DataFrame:
    nodes = graph.ids.take(found.node).to_pandas(deduplicate_objects=False)
    return pd.DataFrame({"community": found.community, "node": nodes})
