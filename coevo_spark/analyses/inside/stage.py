"""The stage `measure`."""

from pyspark.sql import DataFrame

from coevo_spark.analyses.inside.communities import dated_communities, fixed_communities
from coevo_spark.analyses.inside.inside import Inside
from coevo_spark.communities.detect import COMMUNITIES, DATED_COMMUNITIES, FoundCommunities
from coevo_spark.communities.tracking.stage import DATED, DatedCommunities
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import union
from coevo_spark.engine.hints import arranged
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.model.links import LINKS, Links
from coevo_spark.model.sets import Sets
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import Input, stage
from coevo_spark.store.schemas import COMMUNITY_KEYS, Table
from coevo_spark.store.workspace import Workspace

_TABLES = (
    Table(
        "internal_links",
        f"{COMMUNITY_KEYS}, relation string, period int, src string, dst string",
        "links AMOUNT",
        partition="period",
    ),
    Table(
        "series",
        f"{COMMUNITY_KEYS}, relation string, period int",
        "internal AMOUNT, internal_pairs long, peripheral AMOUNT, connectivity double, "
        "ratio double, signal AMOUNT, new_pairs long, size_group string, size long",
    ),
    Table(
        "overlap",
        f"{COMMUNITY_KEYS}, activity string, state string, period int",
        "links AMOUNT, directed double, undirected double, size_group string",
    ),
)
# Each period of internal_links has a file open, which takes the memory of this many rows.
_ROWS_LIKE_OPEN_FILE = 4000


@stage(
    "measure",
    "measuring communities",
    inputs=[LINKS, COMMUNITIES, DATED_COMMUNITIES, DATED],
    settings=lambda study: study.events.state_signal,
    tables=_TABLES,
)
def measure(
    workspace: Workspace,
    state_signal: str,
    links: Links,
    fixed: FoundCommunities,
    dated: FoundCommunities,
    steps: DatedCommunities,
) -> Sets | None:
    """It gives the fixed sets, if its tables hold dated ones too."""
    timeline, engine, amount = links.timeline, workspace.engine, links.timeline.amount
    if not fixed.sets.names and not dated.sets.names:
        for table in _TABLES:
            workspace.write_table(table.name, [], amount)
        return None
    dated_rows = sum(one.community_periods for one in steps.sets)
    _fit_engine(engine, timeline, sum(fixed.sets.counts) * len(timeline.periods) + dated_rows)
    kinds = in_parallel(
        lambda: fixed_communities(workspace, links, fixed),
        lambda: dated_communities(workspace, links, dated, steps),
    )
    parts = [
        Inside(workspace, links, communities, relation)
        for communities in filter(None, kinds)
        for relation in range(len(timeline.names))
    ]

    def write_internal_links() -> None:
        slices = (
            communities.sets.with_names(arranged(rows, "period", "id"))
            for communities in filter(None, kinds)
            for rows in engine.slices(
                union(part.internal_links() for part in parts if part.communities is communities),
                "period",
                len(timeline.periods) * _ROWS_LIKE_OPEN_FILE,
            )
        )
        workspace.write_table("internal_links", tuple(slices), amount)

    def write_series_and_overlap() -> None:
        map_in_parallel(Inside.write_sums, parts)
        slices = zip(*(part.series(state_signal) for part in parts), strict=True)
        curves = tuple(rows for frames in slices for rows in engine.unions(frames))
        overlaps = engine.unions(rows for part in parts for rows in part.overlaps())
        in_parallel(
            lambda: workspace.write_table("series", curves, amount),
            lambda: workspace.write_table("overlap", overlaps, amount),
        )

    with engine.holding(sum(one.member_steps for one in steps.sets)):
        in_parallel(*(step for part in parts for step in (part.write_pairs, part.write_ends)))
        in_parallel(write_internal_links, write_series_and_overlap)
    return fixed.sets if dated.sets.names else None


def _fixed_series(workspace: Workspace, fixed: Sets | None) -> DataFrame:
    rows = workspace.read_table("series")
    return fixed.rows_of(rows) if fixed else rows


SERIES = Input(measure, _fixed_series)
ALL_SERIES = Input(measure, lambda workspace, _: workspace.read_table("series"))
OVERLAP = Input(measure, lambda workspace, _: workspace.read_table("overlap"))


def _fit_engine(engine: Engine, timeline: Timeline, community_periods: int) -> None:
    relations, periods = len(timeline.relations), len(timeline.periods)
    rows = community_periods * relations
    if (limit := engine.max_series_rows) and rows > limit:
        raise CoevoError(
            f"{community_periods // periods:,} communities, {relations} relations and {periods:,} "
            f"periods make {rows:,} rows of series; the embedded engine's limit is {limit:,}. Set "
            "a longer period, raise the lowest of size_groups, or run on a cluster."
        )
    engine.fit_to(rows)
