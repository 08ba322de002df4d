"""The stage `detect`: finds every community set, on the driver or on the cluster."""

from dataclasses import dataclass, field, replace
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.cohesion import measure
from coevo_spark.analyses.cohesion.table import COHESION, HiddenPairs
from coevo_spark.communities import on_driver
from coevo_spark.communities.detection_graphs import GRAPHS, DetectionGraph, Graphs
from coevo_spark.communities.methods import Method, methods_of
from coevo_spark.communities.numbering import numbered
from coevo_spark.communities.on_cluster import ClusterGraph
from coevo_spark.communities.tables import TABLES, Found, write_tables
from coevo_spark.communities.tracking.stage import DATED, DatedCommunities
from coevo_spark.engine import graphframes
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.machine import cores
from coevo_spark.engine.threads import in_background, in_parallel, map_in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.sets import GIVEN, Sets
from coevo_spark.pipeline.stage import Input, stage
from coevo_spark.reading.stage import ROWS
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study


@dataclass(frozen=True)
class DetectionSettings:
    methods: list[Method]
    size_groups: list[int]
    seed: int
    strategy: str = field(compare=False)

    @classmethod
    def of(cls, study: Study) -> "DetectionSettings":
        section = study.communities
        methods = methods_of(section, study.seed)
        return cls(methods, section.size_groups, study.seed, section.strategy)


@dataclass(frozen=True)
class DetectionFacts:
    sets: Sets
    dated_sets: Sets
    strategies: dict[str, dict[str, str]]
    """Where each graph was solved, by relation and method."""


def _prepare(engine: Engine, settings: DetectionSettings) -> None:
    _require_strategy(engine, settings)

    def load_kernels() -> None:
        for method in settings.methods:
            method.load_kernels()
        measure.load_kernels()

    in_background(load_kernels)


def _require_strategy(engine: Engine, settings: DetectionSettings) -> None:
    need = 'strategy = "distributed" needs GraphFrames; "auto" does without where it can.'
    if settings.strategy != "distributed":
        return
    uses_cluster = any(method.runs_on_cluster for method in settings.methods)
    if uses_cluster and (error := graphframes.obstacle(engine, need)):
        raise error


@stage(
    "detect",
    "finding communities",
    inputs=[ROWS, GRAPHS, DATED],
    settings=DetectionSettings.of,
    tables=[*TABLES, COHESION],
    prepare=_prepare,
)
def detect(
    workspace: Workspace,
    settings: DetectionSettings,
    rows: KeptRows,
    graphs: Graphs,
    dated: DatedCommunities,
) -> DetectionFacts:
    _require_strategy(workspace.engine, settings)
    bases = [
        _Basis(workspace, settings, graphs, graph, rows.facts.relations[graph.relation])
        for graph in graphs.bases
    ]
    strategies = {basis.name: basis.strategies() for basis in bases}
    needs = [basis.size.bytes_needed(method) for basis in bases for method in basis.methods]
    at_once = cores() if sum(needs) <= on_driver.driver_budget() else 1
    least = settings.size_groups[0]
    fixed_groups = [name for name in rows.facts.groups if name not in rows.facts.dated_groups]
    detected, given, hidden = in_parallel(
        lambda: map_in_parallel(
            lambda basis: basis.find(strategies[basis.name], at_once), bases, at_once
        ),
        lambda: map_in_parallel(lambda name: _given(workspace, rows, name, least), fixed_groups),
        lambda: HiddenPairs.load(workspace, graphs, rows.facts.names, settings.seed),
    )
    sets = [found for of_basis in detected for found in of_basis] + given
    methods = {method.name: method for method in settings.methods}
    sizes = {basis.name: basis.size for basis in bases}

    def judge(found: Found) -> measure.Cohesion:
        method = methods.get(found.method)
        if method and not sizes[found.basis].fits_driver(method):
            return hidden.refuse(found.basis)
        members = workspace.read_scratch_on_driver(found.file, ["community", "node"])
        return hidden.judge(found.basis, method, members, least)

    judged = map_in_parallel(judge, sets, at_once)
    cohesion_rows = [
        row | {"basis": found.basis, "method": found.method}
        for found, cohesion in zip(sets, judged, strict=True)
        for row in cohesion.rows
    ]
    workspace.write_table("cohesion", cohesion_rows)
    sets = [
        replace(found, stability=cohesion.stability, mean_stability=cohesion.mean_stability)
        for found, cohesion in zip(sets, judged, strict=True)
    ]
    written = write_tables(workspace, [*sets, *dated.as_found()], settings.size_groups)
    return DetectionFacts(*written, strategies)


class FoundCommunities:
    """The communities of the fixed sets, or of the dated ones, each with its `id`."""

    def __init__(self, workspace: Workspace, sets: Sets) -> None:
        self._workspace, self.sets = workspace, sets

    def communities(self) -> DataFrame:
        return self._rows("communities")

    def members(self) -> DataFrame:
        return self._rows("members")

    def _rows(self, table: str) -> DataFrame:
        return self.sets.with_id(self.sets.rows_of(self._workspace.read_table(table)))


# Later stages depend on who is in which community, and not on how that was found or judged.
COMMUNITIES = Input(detect, FoundCommunities, part=lambda facts: facts.sets)
DATED_COMMUNITIES = Input(detect, FoundCommunities, part=lambda facts: facts.dated_sets)


@dataclass
class _Basis:
    """A relation in which communities are sought."""

    workspace: Workspace
    settings: DetectionSettings
    graphs: Graphs
    graph: DetectionGraph
    relation: RelationInfo

    def __post_init__(self) -> None:
        self.name, self.index = self.relation.name, self.graph.relation
        self.methods, self.size = self.settings.methods, self.graph.size
        self.edges = self.size.edges

    def strategies(self) -> dict[str, str]:
        return {method.name: self._strategy(method) for method in self.methods}

    def find(self, strategies: dict[str, str], at_once: int) -> list[Found]:
        here = [method for method in self.methods if strategies[method.name] == "driver"]
        found = dict(zip(here, self._on_driver(here, at_once) if here else (), strict=True))
        edges = self.graphs.edges(self.graph)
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
        if strategy == "distributed" and self.edges and method.runs_on_cluster:
            return strategy
        if not self.edges or self.size.fits_driver(method):
            return "driver"
        cause = self.size.too_large(f"The detection graph of {self.name}", method)
        if not method.runs_on_cluster:
            raise CoevoError(
                f"{cause} It runs only on the driver. Raise min_links, give the driver more "
                f'memory, or take "{method.name}" out of methods.'
            )
        cause += " Raise min_links, give the driver more memory, or detect on a cluster."
        if strategy == "driver":
            raise CoevoError(f'{cause} For that, set strategy = "auto".')
        if error := graphframes.obstacle(self.workspace.engine, cause):
            raise error
        return "distributed"

    def _on_driver(self, methods: list[Method], at_once: int) -> list[Found]:
        edges = self.graphs.ids_on_driver(self.graph)
        graph = on_driver.graph_of(edges)

        def find(method: Method) -> Found:
            try:
                found = method.detect(graph)
            except CoevoError as error:
                raise CoevoError(f"{self.name}: {error}") from None
            members = on_driver.members(graph, found, self.settings.size_groups[0])
            written = self._found(method, members, found.modularity_numerator)
            return replace(written, resolution=found.resolution)

        return map_in_parallel(find, methods, at_once)

    def _found(self, method: Method, members: Any, numerator: int) -> Found:
        file = f"{self.index}-{method.name}"
        written = self.workspace.write_scratch(file, members, on_driver.FOUND)
        has_modularity = method.has_modularity and self.edges
        return Found(
            self.name,
            method.name,
            written.withColumn("label", F.lit(None).cast("string")),
            file,
            self._if_empty(method),
            graph_nodes=self.size.nodes,
            modularity=numerator / (4 * self.edges**2) if has_modularity else None,
        )

    def _if_empty(self, method: Method) -> str:
        if self.edges:
            return method.why_empty(self.settings.size_groups[0])
        live = " and is live at detect_at" if self.relation.can_end else ""
        least = self.graph.min_links
        need = f"min_links = {least} links" if least != 1 else "a link"
        return f"the detection graph is empty: no pair has {need}{live}"


def _given(workspace: Workspace, rows: KeptRows, name: str, least: int) -> Found:
    file, schema = f"given{rows.facts.groups.index(name)}", f"{on_driver.FOUND}, label string"
    members = workspace.write_scratch(file, numbered(rows.given_members(name), least), schema)
    if_empty = f"no group has {least} members, the lowest of size_groups"
    return Found(name, GIVEN, members, file, if_empty)
