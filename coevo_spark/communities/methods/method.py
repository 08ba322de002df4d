"""What the rest of the package knows of a detection method."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from coevo_spark.communities.graph import Graph
from coevo_spark.communities.grouping import Grouping

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from coevo_spark.communities.on_cluster import ClusterGraph
    from coevo_spark.study import Communities


@dataclass(frozen=True)
class Method(ABC):
    """A way to find communities, with its own settings.

    A subclass is a frozen dataclass whose fields are the keys of `[communities]` that it reads,
    and `seed` if it draws at random. It needs a `name`, a `title`, `detect`, and an entry in
    `METHODS`.
    """

    name: ClassVar[str]
    """As in the study's `methods` and the tables' column `method`."""
    title: ClassVar[str]
    """As in messages and the report."""
    has_modularity: ClassVar[bool] = False
    """Whether its groupings carry a `modularity_numerator`."""
    runs_on_cluster: ClassVar[bool] = True
    """Whether `detect_on_cluster` gives what `detect` does. If not, the driver must do the work."""

    @classmethod
    def from_settings(cls, settings: "Communities", seed: int) -> Self:
        keys = dict(settings, seed=seed)
        return cls(**{field.name: keys[field.name] for field in fields(cls)})

    @abstractmethod
    def detect(self, graph: Graph) -> Grouping:
        """The graph's communities, of every size. Only its edges and the fields decide them."""

    def detect_again(self, graph: Graph, earlier: Grouping) -> Grouping:
        """In a graph much like the one that gave `earlier`, whose estimates it may start from."""
        return self.detect(graph)

    def bytes_needed(self, nodes: int, edges: int) -> int:
        """An upper estimate of the memory that building a `Graph` and one detection add.

        It is fitted to ids of up to 20 bytes.
        """
        return 50_000_000 + 120 * edges + 180 * nodes

    def load_kernels(self) -> None:  # noqa: B027 (a method need not have any)
        """Gets its compiled code ready ahead of `detect`, which would otherwise do so."""

    def why_empty(self, least_size: int) -> str:
        """Why a graph that has edges gave no community of this size."""
        return f"no community has {least_size} members, the lowest of size_groups"

    def count_fragile(self, graph: Graph, grouping: Grouping) -> tuple[int, str]:
        """How many communities cannot survive the loss of one pair, and what to call them.

        The default suits connected communities that do not overlap.
        """
        community = np.full(graph.node_count, -1)
        community[grouping.node] = grouping.community
        low, high = community[graph.low], community[graph.high]
        edges = np.bincount(low[(low == high) & (low >= 0)], minlength=len(grouping.sizes))
        return int((edges < grouping.sizes).sum()), "trees"

    def detect_on_cluster(self, graph: "ClusterGraph") -> "tuple[DataFrame, int]":
        """The members as (label, node), and the numerator of the modularity.

        By default `detect` is given whole connected components, some at a time.
        """
        return graph.by_component(self, graph.edges)
