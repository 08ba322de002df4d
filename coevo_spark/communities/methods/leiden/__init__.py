"""The Leiden algorithm for modularity (Traag, Waltman and van Eck 2019)."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from coevo_spark.communities.graph import Graph, degrees
from coevo_spark.communities.grouping import Grouping
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.methods.leiden import moving, network, refining, search, shuffling
from coevo_spark.communities.methods.leiden.resolution import fitted_resolution
from coevo_spark.communities.methods.method import Method
from coevo_spark.errors import CoevoError

Resolution = float | Literal["auto"]


def is_resolution(value: Any) -> bool:
    if isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool):
        return bool(0 < value < math.inf)
    return isinstance(value, str) and value == "auto"


@dataclass(frozen=True)
class Leiden(Method):
    """Divides a graph into connected communities, which are smaller at a higher resolution."""

    name = "leiden"
    title = "Leiden"
    has_modularity = True
    runs_on_cluster = False  # "auto" and the rounds of moves depend on the whole graph

    resolution: Resolution = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        if not is_resolution(self.resolution):
            raise CoevoError(
                f'resolution is {self.resolution!r}. Use "auto" or a positive number, such as 1.'
            )
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed < 2**31:
            raise CoevoError(f"seed is {self.seed!r}. Use an integer from 0 to {2**31 - 1}.")

    def detect(self, graph: Graph) -> Grouping:
        return self._detect(graph, first_resolution=1.0)

    def detect_again(self, graph: Graph, earlier: Grouping) -> Grouping:
        return self._detect(graph, earlier.resolution or 1.0)

    def _detect(self, graph: Graph, first_resolution: float) -> Grouping:
        if not graph.edge_count:
            return Grouping.from_node_labels(np.zeros(0, np.int32))
        number = shuffling.shuffled_numbers(graph.ids, int(self.seed))
        shuffled = network.network_of(number[graph.low], number[graph.high], graph.node_count)
        if self.resolution == "auto":
            resolution, community = fitted_resolution(shuffled, first_resolution)
        else:
            resolution = float(self.resolution)
            community = search.first_partition(shuffled, resolution)
        label = search.finished(shuffled, resolution, community)[number]
        low, high = label[graph.low], label[graph.high]
        degree_sums = degrees(low, high, graph.node_count)
        numerator = 4 * graph.edge_count * int((low == high).sum()) - int(degree_sums @ degree_sums)
        found = Grouping.from_node_labels(label)
        return replace(found, modularity_numerator=numerator, resolution=resolution)

    def load_kernels(self) -> None:
        compiled(shuffling.hash_ids)
        compiled(network.fill_slots)
        compiled(moving.sweep)
        compiled(refining.grow_parts)
        compiled(network.merge_edges)
        compiled(search.join_inner_edges)
