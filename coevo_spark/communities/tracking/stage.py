"""The stage `track`: follows tracked relations and dated groups through their steps."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.communities.tables import Found
from coevo_spark.communities.tracking.earlier import stored_detections
from coevo_spark.communities.tracking.following import follow_detected, follow_given
from coevo_spark.communities.tracking.history import History
from coevo_spark.communities.tracking.settings import DatedSettings, TrackingSettings
from coevo_spark.communities.tracking.tables import TABLES, Followed, write_tables
from coevo_spark.communities.tracking.tracked import StepGraph, TrackedRelation
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.threads import in_background, map_in_parallel
from coevo_spark.model.links import LINKS, Links
from coevo_spark.model.sets import GIVEN, TRACKED, DatedSet, Step
from coevo_spark.pipeline.earlier import EarlierResult
from coevo_spark.pipeline.stage import EARLIER, Input, fingerprint, stage
from coevo_spark.store.workspace import Workspace

_STAYS = "community long, node string, since int, until int"


@dataclass(frozen=True)
class Detections:
    """What became of one tracked relation's steps."""

    fingerprints: dict[str, str]
    """By each step's first period."""
    reused: int
    strategy: str


@dataclass(frozen=True)
class TrackingFacts:
    sets: list[DatedSet]
    detections: dict[str, Detections] = field(default_factory=dict)
    """By relation."""


def _prepare(_: Engine, settings: DatedSettings) -> None:
    if settings.tracking:
        in_background(settings.tracking.method.load_kernels)


@stage(
    "track",
    "following communities through time",
    inputs=[LINKS, EARLIER],
    settings=DatedSettings.of,
    tables=TABLES,
    prepare=_prepare,
)
def track(
    workspace: Workspace, settings: DatedSettings, links: Links, earlier: EarlierResult
) -> TrackingFacts:
    sets = [
        _given(workspace, links, name, settings.least_size)
        for name in links.rows.facts.dated_groups
    ]
    detections = {}
    if keys := settings.tracking:
        relations = [
            TrackedRelation(workspace, keys, links, links.timeline.names.index(name))
            for name in keys.relations
        ]
        graphs = map_in_parallel(TrackedRelation.write_graphs, relations)
        for relation, own in zip(relations, graphs, strict=True):
            followed, detections[relation.info.name] = _tracked(relation, own, keys, earlier)
            sets.append(followed)
    for index, followed in enumerate(sets):
        members = followed.history.members if followed.history else []
        workspace.write_scratch(f"stays{index}", members, _STAYS)
    write_tables(workspace, sets, settings.alpha)
    return TrackingFacts([followed.dated for followed in sets], detections)


def _given(workspace: Workspace, links: Links, name: str, least: int) -> Followed:
    periods, file = links.timeline.periods, f"given{links.rows.facts.groups.index(name)}"
    schema = "label string, node string, since int, until int"
    workspace.write_scratch(file, links.rows.given_stays(name, periods), schema)
    stays, first = workspace.read_scratch_on_driver(file), 0
    if links.rows.facts.memberships[name].has_snapshots and len(stays):
        # Nothing is known of the time before the first list.
        first = max(0, pc.min(stays["since"]).as_py())
    steps = [(period, period + 1) for period in range(first, len(periods))]
    history = follow_given(stays, steps, least)
    digest = fingerprint(links.rows.facts.digests, periods, least)
    if_empty = f"no group has {least} members at a period's close, the lowest of size_groups"
    return Followed(
        DatedSet(name, GIVEN, steps, False, *_counts(history, steps), digest, if_empty), history
    )


def _tracked(
    relation: TrackedRelation,
    graphs: list[StepGraph],
    settings: TrackingSettings,
    earlier: EarlierResult,
) -> tuple[Followed, Detections]:
    name, steps = relation.info.name, relation.steps
    noted = earlier.facts("track").get("detections", {}).get(name, {}).get("fingerprints", {})
    same = [graph.period for graph in graphs if noted.get(str(graph.period)) == graph.fingerprint]
    found = stored_detections(earlier, name, same)
    new, strategy = relation.detect([graph for graph in graphs if graph.period not in found])
    fingerprints = {str(graph.period): graph.fingerprint for graph in graphs}
    detections = Detections(fingerprints, len(found), strategy)
    found |= new
    history = follow_detected(steps, [found[since] for since, _ in steps]) if steps else None
    if not steps:
        if_empty = (
            f"{name} was recorded through no whole step of {settings.every} periods; "
            "lower every in [tracking]"
        )
    elif any(graph.edges for graph in graphs):
        if_empty = settings.method.why_empty(settings.least_size)
    else:
        if_empty = f"no pair has min_links = {settings.min_links} of [tracking] in any step"
    digest, in_activity = fingerprint(fingerprints, steps), not relation.info.is_state
    dated = DatedSet(name, TRACKED, steps, in_activity, *_counts(history, steps), digest, if_empty)
    noise = {period: one.noise for period, one in found.items() if one.noise is not None}
    return Followed(dated, history, noise, relation.why_static), detections


def _counts(history: History | None, steps: list[Step]) -> tuple[int, int, int]:
    """Of the communities, of the periods of their lives, and of their members in all steps."""
    if not history or not len(rows := history.community_steps):
        return 0, 0, 0
    communities, step_length = pc.max(rows["community"]).as_py() + 1, steps[0][1] - steps[0][0]
    return communities, len(rows) * step_length, pc.sum(rows["size"]).as_py()


class DatedCommunities:
    """The sets whose members change."""

    def __init__(self, workspace: Workspace, sets: list[DatedSet]) -> None:
        self._workspace, self.sets = workspace, sets

    def members(self, dated: DatedSet) -> DataFrame:
        """community, node, since, until: a member in the periods since to until - 1."""
        return self._workspace.read_scratch(f"stays{self.sets.index(dated)}")

    def community_steps(self, dated: DatedSet) -> DataFrame:
        of_set = (F.col("basis") == F.lit(dated.basis)) & (F.col("method") == F.lit(dated.method))
        return self._workspace.read_table("community_steps").where(of_set)

    def as_found(self) -> list[Found]:
        """For the tables that describe all sets."""
        if not self.sets:
            return []
        steps, found = self._workspace.read_table_on_driver("community_steps"), []
        for dated in self.sets:
            of_set = (pc.field("basis") == dated.basis) & (pc.field("method") == dated.method)
            own = steps.filter(of_set).sort_by(
                [("community", "ascending"), ("period", "ascending")]
            )
            number, size = own["community"].to_numpy(), own["size"].to_numpy()
            largest = np.zeros(dated.communities, np.int64)
            np.maximum.at(largest, number, size)
            labels = own["label"].take(np.searchsorted(number, np.arange(dated.communities)))
            stability = mean = None
            if dated.method == TRACKED and dated.communities:
                weighted = own["stability"].to_numpy() * size
                stability = np.bincount(number, weighted) / np.bincount(number, size)
                mean = float(weighted.sum() / size.sum())
            found.append(
                Found(
                    dated.basis,
                    dated.method,
                    self.members(dated).withColumn("label", F.lit(None).cast("string")),
                    "",
                    dated.reason_if_empty,
                    stability=stability,
                    mean_stability=mean,
                    steps=len(dated.steps),
                    largest_sizes=largest,
                    labels=labels,
                )
            )
        return found


DATED = Input(track, DatedCommunities, needs_scratch=True, part=lambda facts: facts.sets)
