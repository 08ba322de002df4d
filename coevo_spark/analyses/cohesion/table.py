"""The table `cohesion`. Its second detections belong to the stage `detect`, beside the first."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.analyses.cohesion.measure import (
    Cohesion,
    cohesion_of_detected,
    cohesion_of_given,
    unmeasured,
)
from coevo_spark.analyses.cohesion.pairs import Relations
from coevo_spark.analyses.cohesion.tenths import tenth_of_pair
from coevo_spark.communities.detection_graphs import Graphs
from coevo_spark.communities.methods import Method
from coevo_spark.communities.on_driver import driver_budget
from coevo_spark.store.schemas import SET_KEYS, Table, doubles
from coevo_spark.store.workspace import Workspace

COHESION = Table(
    "cohesion",
    f"{SET_KEYS}, relation string",
    f"pairs long, {doubles('inside', 'expected', 'low', 'high')}, reason string",
    is_summary=True,
)
_TENTHS = "relation string, src_id string, dst_id string, tenth int"
_BYTES_PER_PAIR = 150  # with its two ids, while the nodes are numbered


@dataclass(frozen=True)
class HiddenPairs:
    """The pairs of all detection graphs that fit the driver, each with its tenth."""

    relations: Relations
    too_large: list[str]

    @classmethod
    def load(
        cls, workspace: Workspace, graphs: Graphs, names: list[str], seed: int
    ) -> "HiddenPairs":
        fitting, room = [], driver_budget()
        for graph in sorted(graphs.all, key=lambda graph: graph.size.edges):
            if (room := room - _BYTES_PER_PAIR * graph.size.edges) >= 0:
                fitting.append(graph)
        held = [names[graph.relation] for graph in fitting]
        edges = graphs.ids(held).withColumn("tenth", tenth_of_pair(seed))
        workspace.write_scratch("tenths", edges if held else [], _TENTHS)
        pairs = workspace.read_scratch_on_driver("tenths")
        tables = {name: pairs.filter(pc.field("relation") == name) for name in held}
        return cls(Relations.from_edges(tables), [name for name in names if name not in held])

    def judge(self, basis: str, method: Method | None, members: pa.Table, least: int) -> Cohesion:
        """`method` is None for given groups."""
        if method is None:
            found = cohesion_of_given(self.relations, members)
        elif basis in self.too_large:
            return self.refuse(basis)
        else:
            found = cohesion_of_detected(self.relations, basis, method, members, least)
        for name in self.too_large:
            found.rows.extend(unmeasured([name], _outgrows(name)).rows)
        return found

    def refuse(self, basis: str) -> Cohesion:
        return unmeasured([*self.relations.pairs, *self.too_large], _outgrows(basis))


def _outgrows(name: str) -> str:
    return f"the detection graph of {name} outgrows the driver, where hidden pairs are judged"
