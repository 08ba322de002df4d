"""Communities as attributes of nodes. Graph files hold one number or text in each."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.export.filling import labelled_communities
from coevo_spark.store.finished import StoredRun
from coevo_spark.store.schemas import SET

Attribute = tuple[str, dict[str, Any]]
"""Its name, and its values by node."""


def node_attributes(stored: StoredRun, nodes: list[str]) -> Iterator[Attribute]:
    labelled = labelled_communities(stored)
    in_graph = pc.field("node").isin(pa.array(nodes, pa.string()))
    for basis, method in sorted(zip(*stored.read("sets", SET).to_pydict().values(), strict=True)):
        of_set = (pc.field("basis") == basis) & (pc.field("method") == method)
        members = stored.read("members", where=of_set & in_graph).sort_by("community")
        name = f"{basis}_{method}"
        if "since" in members.column_names and members["since"].null_count < len(members):
            yield f"{name}_stays", _stays(members)
            last = pc.max(stored.read("community_steps", ["period"], of_set)["period"])
            members = members.filter(pc.field("until").is_null() | (pc.field("until") > last))
        labels = labelled.filter(of_set).to_pydict()
        yield from _present(
            name, members, dict(zip(labels["community"], labels["label"], strict=True))
        )


def _present(name: str, members: pa.Table, labels: dict[int, str]) -> Iterator[Attribute]:
    of_node = _by_node(members, members["community"].to_pylist())
    yield name, {node: numbers[0] for node, numbers in of_node.items()}
    if labels:
        yield f"{name}_label", {node: labels[numbers[0]] for node, numbers in of_node.items()}
    if len(of_node) < len(members):
        yield f"{name}_all", {node: ";".join(map(str, own)) for node, own in of_node.items()}


def _stays(members: pa.Table) -> dict[str, str]:
    members = members.sort_by([("since", "ascending"), ("community", "ascending")])
    stays = [
        f"{row['community']}:{row['since']}-{'' if row['until'] is None else row['until']}"
        for row in members.select(["community", "since", "until"]).to_pylist()
    ]
    return {node: ";".join(own) for node, own in _by_node(members, stays).items()}


def _by_node(members: pa.Table, values: list[Any]) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for node, value in zip(members["node"].to_pylist(), values, strict=True):
        found[node].append(value)
    return found
