"""A detection graph with its nodes' communities, for NetworkX, Gephi and igraph."""

import os
import re
from collections.abc import Iterator

import networkx as nx
import pyarrow.compute as pc

from coevo_spark.errors import CoevoError, examples
from coevo_spark.export.memberships import node_attributes
from coevo_spark.export.target import Target
from coevo_spark.store.finished import StoredRun

_TABLE = "detection_graphs"
_WRITERS = {".gexf": nx.write_gexf, ".graphml": nx.write_graphml_xml}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def detection_graph(stored: StoredRun, relation: str) -> nx.Graph:
    if relation not in (relations := stored.info["study"]["relations"]):
        raise CoevoError(
            f"This result has no relation {relation!r}. It has {examples(relations, 30)}."
        )
    if _TABLE not in stored.folders:
        raise CoevoError(
            f"coevo-spark {stored.info['versions']['coevo_spark']} wrote {stored.root}, and stored "
            "no graphs there. To add them, run its study again: "
            f"coevo run STUDY.toml --out {stored.root} --resume"
        )
    edges = stored.read(_TABLE, ["src", "dst"], pc.field("relation") == relation)
    edges = edges.sort_by([("src", "ascending"), ("dst", "ascending")])
    graph = nx.Graph(name=relation)
    graph.add_edges_from(zip(edges["src"].to_pylist(), edges["dst"].to_pylist(), strict=True))
    for name, values in node_attributes(stored, list(graph)):
        nx.set_node_attributes(graph, values, name)
    return graph


def export_graph(
    stored: StoredRun, relation: str, to: str | os.PathLike[str], overwrite: bool = False
) -> nx.Graph:
    target = Target(to, _WRITERS, stored, overwrite)
    graph = detection_graph(stored, relation)
    if unfit := sorted(set(filter(_NOT_XML.search, _texts(graph)))):
        raise CoevoError(
            f"A {target.ending} file cannot hold the control characters in {examples(unfit)}. "
            f"Export the tables {_TABLE} and members, or use to_networkx in Python."
        )
    with target.written() as file, file.open("wb") as stream:
        _WRITERS[target.ending](graph, stream)
    return graph


def _texts(graph: nx.Graph) -> Iterator[str]:
    yield graph.name
    for node, attributes in graph.nodes(data=True):
        yield from (node, *attributes, *map(str, attributes.values()))
