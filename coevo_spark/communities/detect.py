"""The stage `detect`: finds every community set, on the driver or on the cluster."""

from dataclasses import dataclass
from typing import Any

from pyspark.sql import functions as F

from coevo_spark.communities import on_driver
from coevo_spark.communities.detection_graphs import edges_file
from coevo_spark.communities.methods import Method, methods_of
from coevo_spark.communities.numbering import numbered
from coevo_spark.communities.on_cluster import ClusterGraph
from coevo_spark.communities.tables import Found, store_tables
from coevo_spark.engine import graphframes
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.machine import cores
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.model.links import Links
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Communities


def require_strategy(engine: Engine, settings: Communities) -> None:
    need = 'strategy = "distributed" needs GraphFrames; "auto" does without where it can.'
    if settings.strategy == "distributed" and (error := graphframes.obstacle(engine, need)):
        raise error


def detect(workspace: Workspace, links: Links, graphs: Workspace) -> None:
    settings = links.study.communities
    require_strategy(workspace.engine, settings)
    bases = [_Basis(workspace, graphs, links, links.names.index(name)) for name in graphs.facts]
    strategies = {basis.name: basis.strategies() for basis in bases}
    needs = [basis.size.bytes_needed(method) for basis in bases for method in basis.methods]
    at_once = cores() if sum(needs) <= on_driver.driver_budget() else 1
    detected, given = in_parallel(
        lambda: map_in_parallel(
            lambda basis: basis.find(strategies[basis.name], at_once), bases, at_once
        ),
        lambda: map_in_parallel(lambda name: _given(workspace, links, name), links.study.groups),
    )
    store_tables(workspace, [found for sets in detected for found in sets] + given, settings)
    workspace.facts["strategy"] = strategies


@dataclass
class _Basis:
    """A relation in which communities are sought."""

    workspace: Workspace
    graphs: Workspace
    links: Links
    index: int

    def __post_init__(self) -> None:
        self.name = self.links.names[self.index]
        self.settings = self.links.study.communities
        self.methods = methods_of(self.settings)
        self.size = on_driver.Size(**self.graphs.facts[self.name])
        self.edges = self.size.edges

    def strategies(self) -> dict[str, str]:
        return {method.name: self._strategy(method) for method in self.methods}

    def find(self, strategies: dict[str, str], at_once: int) -> list[Found]:
        here = [method for method in self.methods if strategies[method.name] == "driver"]
        found = dict(zip(here, self._on_driver(here, at_once) if here else (), strict=True))
        edges = self.graphs.read_scratch(edges_file(self.index))
        graph = ClusterGraph(self.workspace, self.name, str(self.index), edges, self.size)
        for method in (method for method in self.methods if method not in found):
            members, numerator = method.detect_on_cluster(graph)
            members = self.workspace.write_scratch(
                f"{self.index}-{method.name}-labelled", members, "label string, node string"
            )
            found[method] = self._found(
                method, numbered(members, self.settings.size_groups[0]), numerator
            )
        return [found[method] for method in self.methods]

    def _strategy(self, method: Method) -> str:
        strategy = self.settings.strategy
        if strategy == "distributed" and self.edges:
            return strategy
        if not self.edges or self.size.fits_driver(method):
            return "driver"
        cause = self.size.too_large(f"The detection graph of {self.name}", method)
        cause += " Raise min_links, give the driver more memory, or detect on a cluster."
        if strategy == "driver":
            raise CoevoError(f'{cause} For that, set strategy = "auto".')
        if error := graphframes.obstacle(self.workspace.engine, cause):
            raise error
        return "distributed"

    def _on_driver(self, methods: list[Method], at_once: int) -> list[Found]:
        edges = self.graphs.read_scratch_on_driver(edges_file(self.index), ["src_id", "dst_id"])
        graph = on_driver.graph_of(edges)

        def find(method: Method) -> Found:
            try:
                found = method.detect(graph)
            except CoevoError as error:
                raise CoevoError(f"{self.name}: {error}") from None
            members = on_driver.members(graph, found, self.settings.size_groups[0])
            return self._found(method, members, found.modularity_numerator)

        return map_in_parallel(find, methods, at_once)

    def _found(self, method: Method, members: Any, numerator: int) -> Found:
        kept = self.workspace.write_scratch(f"{self.index}-{method.name}", members, on_driver.FOUND)
        modularity = (
            numerator / (4 * self.edges**2) if method.has_modularity and self.edges else None
        )
        unlabelled = kept.withColumn("label", F.lit(None).cast("string"))
        return Found(
            self.name, method.name, unlabelled, self._if_empty(method), self.size.nodes, modularity
        )

    def _if_empty(self, method: Method) -> str:
        relation = self.links.relations[self.index]
        if not self.edges:
            live = " and is live at detect_at" if relation.can_end else ""
            need = (
                f"min_links = {relation.min_links} links" if relation.min_links != 1 else "a link"
            )
            return f"the detection graph is empty: no pair has {need}{live}"
        return method.why_empty(self.settings.size_groups[0])


def _given(workspace: Workspace, links: Links, name: str) -> Found:
    least = links.study.communities.size_groups[0]
    members = workspace.write_scratch(
        f"given{list(links.study.groups).index(name)}",
        numbered(links.given_members(name), least),
        f"{on_driver.FOUND}, label string",
    )
    return Found(name, "given", members, f"no group has {least} members, the lowest of size_groups")
