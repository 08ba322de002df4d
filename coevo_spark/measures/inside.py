"""The stage `measure`: the links inside each community, its series and its overlaps."""

from dataclasses import dataclass
from itertools import product

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.concurrency import each, side_by_side
from coevo_spark.errors import CoevoError
from coevo_spark.frames import look_up, quotient, union
from coevo_spark.limits import MAX_EMBEDDED_SERIES_ROWS
from coevo_spark.links import Links
from coevo_spark.measures.levels import connectivity_sql, every_period
from coevo_spark.measures.membership import Membership
from coevo_spark.measures.network import changes_of, spells_of
from coevo_spark.measures.sets import Sets
from coevo_spark.store.stage import Frames, Rows, Stage

_PAIR = ["src", "dst"]


def series_rows(detect: Stage, links: Links) -> int:
    return Sets(detect).communities * len(links.names) * len(links.periods)


def refuse_too_many_series(detect: Stage, links: Links) -> None:
    communities, rows = Sets(detect).communities, series_rows(detect, links)
    if detect.engine.is_embedded and rows > MAX_EMBEDDED_SERIES_ROWS:
        raise CoevoError(
            f"{communities:,} communities, {len(links.names)} relations and "
            f"{len(links.periods):,} periods make {rows:,} rows of series; the embedded engine's "
            f"limit is {MAX_EMBEDDED_SERIES_ROWS:,}. Set a longer period, raise the lowest of "
            "size_groups, or run on a cluster."
        )


def measure_communities(stage: Stage, links: Links, detect: Stage, network: Stage) -> None:
    sets = Sets(detect)
    if not sets.names:
        for name in ("internal_links", "series", "overlap"):
            stage.store(name, [], links.amount)
        return
    members = Membership.keep(stage, sets.with_id(detect.stored("members")), links.nodes())
    communities = sets.with_id(detect.stored("communities"))
    inside = each(
        lambda at: _keep_inside(stage, links, network, members, communities, at),
        range(len(links.names)),
    )
    slices = stage.engine.slices
    internal_links = union(_internal_links(links, members, it) for it in inside)
    overlaps = [
        _overlap(links, communities, inside[activity], state)
        for activity, state in product(links.activities, links.states)
    ]
    tables: dict[str, Frames | Rows] = {
        "internal_links": tuple(
            sets.with_names(stage.engine.arranged(part, "period", "id"))
            for part in slices(internal_links, "period")
        ),
        "series": slices(union(_series(links, communities, it) for it in inside), "id"),
        "overlap": union(overlaps) if overlaps else [],
    }
    each(lambda name: stage.store(name, tables[name], links.amount), tables)


@dataclass(frozen=True)
class _Inside:
    """What one relation has inside the communities."""

    at: int
    pairs: DataFrame
    """src, dst, period, links"""
    shared: DataFrame
    """src, dst, id"""
    totals: DataFrame
    """id, period, and the sums from which the series and overlaps follow"""


def _keep_inside(
    stage: Stage, links: Links, network: Stage, members: Membership, communities: DataFrame, at: int
) -> _Inside:
    changes, slices = changes_of(links, network, at), stage.engine.slices
    counts = f"period int, links {links.exact_amount}"

    def keep_pairs() -> tuple[DataFrame, DataFrame]:
        likely = slices(members.likely_internal(changes), "src")
        pairs = stage.keep(f"pairs{at}", likely, f"src int, dst int, {counts}")
        return pairs, stage.keep(f"shared{at}", members.shared(pairs), "src int, dst int, id int")

    (pairs, shared), ends = side_by_side(
        keep_pairs,
        lambda: stage.keep(
            f"ends{at}", slices(members.ends_by_circle(changes), "circle"), f"circle int, {counts}"
        ),
    )
    relation, marked = links.relations[at], pairs
    adds = {"internal": "links", "pairs": "CAST(links > 0 AS INT)"}
    for state in () if relation.is_state else links.states:
        for tail, head in (("src", "dst"), ("dst", "src")):
            marked = _mark_live(
                marked, spells_of(network, state), tail, head, f"from_{tail}{state}"
            )
        either = f"from_src{state} OR from_dst{state}"
        same = (
            f"from_src{state}" if relation.directed and links.relations[state].directed else either
        )
        marked = marked.selectExpr(
            "*", f"if({same}, links, 0) same{state}", f"if({either}, links, 0) either{state}"
        )
        adds |= {f"{way}{state}": f"{way}{state}" for way in ("same", "either")}
    parts = [
        (look_up(marked, shared, _PAIR), adds),
        (members.for_each_community(ends), {"ends": "links"}),
    ]
    totals = every_period(links, relation, communities, parts)
    if relation.is_state:
        return _Inside(at, pairs, shared, totals)
    schema = ", ".join(f"{name} {links.exact_amount}" for name in [*adds, "ends"])
    totals = stage.keep(f"totals{at}", slices(totals, "id"), f"id int, period int, {schema}")
    return _Inside(at, pairs, shared, totals)


def _internal_links(links: Links, members: Membership, inside: _Inside) -> DataFrame:
    shared = inside.shared.selectExpr("src AS tail", "dst AS head", "*")
    named = members.with_ids(shared, links.relations[inside.at].directed)
    rows = look_up(inside.pairs.toDF("tail", "head", "period", "links"), named, ["tail", "head"])
    return rows.withColumn("relation", F.lit(links.names[inside.at]))


def _series(links: Links, communities: DataFrame, inside: _Inside) -> DataFrame:
    relation = links.relations[inside.at]
    by_change = relation.is_state and links.study.events.state_signal == "change"
    # Among the members' ends, a peripheral link counts once and an internal one twice.
    peripheral = "ends - internal - internal"
    return (
        look_up(inside.totals, communities, "id")
        .selectExpr(
            *("id", "basis", "method", "community", "size_group", "period", "internal"),
            f"CAST({'internal' if relation.is_state else 'pairs'} AS LONG) AS internal_pairs",
            f"{peripheral} AS peripheral",
            f"{connectivity_sql(relation, 'internal', 'size')} AS connectivity",
            f"{quotient(peripheral, 'internal')} AS ratio",
            f"{'internal_change' if by_change else 'internal'} AS signal",
            f"CAST({'pairs_change' if relation.is_state else 'NULL'} AS LONG) AS new_pairs",
        )
        .withColumn("relation", F.lit(links.names[inside.at]))
    )


def _overlap(links: Links, communities: DataFrame, activity: _Inside, state: int) -> DataFrame:
    shares = activity.totals.where("internal > 0").selectExpr(
        *("id", "period", "internal AS links"),
        f"{quotient(f'same{state}', 'internal')} AS directed",
        f"{quotient(f'either{state}', 'internal')} AS undirected",
    )
    names = {"activity": F.lit(links.names[activity.at]), "state": F.lit(links.names[state])}
    return look_up(shares, communities, "id").withColumns(names)


def _mark_live(
    activity: DataFrame, spells: DataFrame, tail: str, head: str, mark: str
) -> DataFrame:
    """Adds whether the state is live from `tail` to `head`. A pair's spells never overlap."""
    during = f"{tail} = tail AND {head} = head AND period >= since AND period < until"
    joined = spells.toDF("tail", "head", "since", "until").join(activity, F.expr(during), "right")
    marked = joined.withColumn(mark, F.col("since").isNotNull())
    return marked.drop("tail", "head", "since", "until")
