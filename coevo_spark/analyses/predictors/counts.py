"""The counts behind the terms. Each function gives `row, slot, n`, and leaves out zeros.

`rows` are cases and controls: `row`, the sender or person `node`, the receiver `other`, and the
`time` at which their terms are taken.
"""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.predictors.history import LIVE, History, from_both_ends
from coevo_spark.analyses.predictors.models import Model
from coevo_spark.engine.frames import histories, look_up, rows_sql, running_sum, union
from coevo_spark.study.limits import MAX_RELATIONS

COUNTS = "row long, slot int, n double"

_KINDS = (
    *("forward", "backward", "shared_partners", "popularity", "taken"),
    *("sent", "received", "partners_quit", "inside"),
)
_SPAN = ("relation", "since", "until")


def slot(kind: str, relation: int) -> int:
    return _KINDS.index(kind) * MAX_RELATIONS + relation


def _counted(found: DataFrame, kind: str, amount: str = "count(*)") -> DataFrame:
    sums = found.groupBy("row", "relation").agg(F.expr(f"CAST({amount} AS DOUBLE) AS n"))
    return sums.selectExpr("row", f"{slot(kind, 0)} + relation AS slot", "n")


def _asked_about(spans: DataFrame, asked: DataFrame, *keys: str) -> DataFrame:
    """Without the spans that lie before or after all the times that their key is asked about."""
    times = asked.groupBy(*keys).agg(F.min("time").alias("earliest"), F.max("time").alias("latest"))
    found = look_up(spans, times, list(keys))
    return found.where("since <= latest AND earliest < until").drop("earliest", "latest")


def linked(rows: DataFrame, history: History) -> DataFrame:
    """`forward` and `backward`. An undirected pair is stored one way, so it needs both."""
    asked = union(
        rows.selectExpr("row", "time", f"{src} AS src", f"{dst} AS dst", f"{slot(kind, 0)} AS slot")
        for kind, src, dst in (("forward", "node", "other"), ("backward", "other", "node"))
    )
    # An activity's links within one length of the memory overlap, so they make one span.
    links = union(
        history.links(index).withColumn(
            "bunch", F.expr("since" if info.is_state else f"since div {history.memory // 2}L")
        )
        for index, info in enumerate(history.timeline.relations)
    )
    wanted = _asked_about(links, asked, "src", "dst")
    spans = wanted.groupBy("src", "dst", "relation", "bunch").agg(
        F.min("since").alias("since"), F.max("until").alias("until")
    )
    found = look_up(spans, asked, ["src", "dst"]).where(LIVE)
    return found.selectExpr("row", "slot + relation AS slot", "1.0D AS n").distinct()


def taken(rows: DataFrame, ties: DataFrame, model: Model) -> DataFrame:
    """Whether the tie that a `start` is about is there already, just before the case itself."""
    ends = "least(node, other)", "greatest(node, other)"
    src, dst = ends if model.is_undirected else ("node", "other")
    asked = rows.where(f"model = {model.index}").selectExpr(
        "row", f"time + {model.lag - 1}L AS time", f"{src} AS src", f"{dst} AS dst"
    )
    found = look_up(ties, asked, ["src", "dst"]).where(LIVE)
    return found.selectExpr("row", f"{slot('taken', 0)} AS slot", "1.0D AS n")


def with_sizes(rows: DataFrame, busy: DataFrame) -> DataFrame:
    """Adds `node_spans` and `other_spans`, which are 0 for those who are not among the `busy`."""
    for end in ("node", "other"):
        sizes = busy.selectExpr(f"key AS {end}", f"spans AS {end}_spans")
        rows = sizes.join(rows, end, "right").fillna({f"{end}_spans": 0})
    return rows


def popularity(rows: DataFrame, partners: DataFrame) -> DataFrame:
    """Goes through the partners of each receiver who is not busy."""
    asked = rows.where("other_spans = 0").selectExpr("row", "time", "other AS node")
    found = look_up(from_both_ends(partners, *_SPAN), asked, "node")
    return _counted(found.where(LIVE), "popularity")


def busy_popularity(rows: DataFrame, partners: DataFrame, relations: int) -> DataFrame:
    """Reads a running count, so that a hub's partners are gone through once for all rows."""
    asked = rows.where("other_spans > 0").selectExpr("row", "time", "other AS node")
    spans = _asked_about(from_both_ends(partners, *_SPAN), asked, "node")
    # Doubling the time puts the changes of an instant before its questions.
    steps = spans.selectExpr(
        *("node", "relation", "CAST(NULL AS LONG) AS row"),
        rows_sql("turn, step", "since * 2, 1", "until * 2, -1"),
    )
    questions = asked.selectExpr(
        *("node", "row", "time * 2 + 1 AS turn", "0 AS step"),
        f"explode(sequence(0, {relations - 1})) AS relation",
    )
    count = running_sum("step", histories("node", "relation", by="turn"))
    found = union([steps, questions]).withColumn("n", count).where("row IS NOT NULL AND n > 0")
    first = slot("popularity", 0)
    return found.selectExpr("row", f"{first} + relation AS slot", "CAST(n AS DOUBLE) AS n")


def walks(rows: DataFrame) -> DataFrame:
    """row, time, node, held: whose partners are gone through, and whose are held in memory.

    Senders are few, so theirs are held, unless the receiver is the busier.
    """
    is_turned = "other_spans > node_spans"
    return rows.selectExpr(
        *("row", "time", f"IF({is_turned}, node, other) AS node"),
        f"IF({is_turned}, other, node) AS held",
    )


def shared_partners(asked: DataFrame, partners: DataFrame) -> DataFrame:
    """For the rows of `walks`."""
    spans = from_both_ends(partners, *_SPAN)
    pair = f"held * {2**31}L + partner AS pair"
    walked = look_up(spans, asked, "node").where(LIVE).selectExpr("row", "time", "relation", pair)
    held = _asked_about(spans.withColumnRenamed("node", "held"), asked, "held")
    held = held.selectExpr(pair, "relation AS own", "since", "until")
    # A plain equality would become a second key of the join, which doubles its cost.
    found = look_up(walked, held, "pair").where(f"relation - own = 0 AND {LIVE}")
    return _counted(found, "shared_partners")


def own_links(rows: DataFrame, history: History, model: Model) -> DataFrame:
    """`sent` and `received`, for the rows of one model."""
    sides = union(
        history.links(index).selectExpr(
            f"{end} AS node", f"{slot(kind, index)} AS slot", "since", "until", "links"
        )
        for index, info in enumerate(history.timeline.relations)
        for end, kind in (("src", "sent"), ("dst", "received" if info.directed else "sent"))
    )
    found = _in_strata(rows, sides, model, "slot").groupBy("row", "slot")
    return found.agg(F.sum("links").cast("double").alias("n"))


def inside(rows: DataFrame, history: History, stays: DataFrame, model: Model) -> DataFrame:
    """A member's links with those who were in the same community in the step before."""
    links = union(history.links(index) for index in range(len(history.rows)))
    found = _in_strata(rows, from_both_ends(links, *_SPAN, "links"), model, "relation", "partner")
    members = stays.selectExpr("node AS partner", "community", "first", "last")
    both = look_up(found, members, ["partner", "community"]).where("stratum BETWEEN first AND last")
    return _counted(both, "inside", "sum(links)")


def partners_quit(rows: DataFrame, partners: DataFrame, absences: DataFrame) -> DataFrame:
    found = look_up(from_both_ends(partners, *_SPAN), rows.select("row", "time", "node"), "node")
    live = found.where(LIVE).drop("since", "until")
    return _counted(look_up(live, absences, "partner").where(LIVE), "partners_quit")


def _in_strata(rows: DataFrame, links: DataFrame, model: Model, *keys: str) -> DataFrame:
    """Each row with its person's links. Those that count in the same strata are summed first."""
    after, through = (model.stratum_sql(f"{edge} + {model.lag - 1}L") for edge in _SPAN[1:])
    wanted = _asked_about(links, rows, "node").selectExpr(
        "node", *keys, "links", f"{after} AS after", f"{through} AS through"
    )
    sums = wanted.groupBy("node", *keys, "after", "through").agg(F.sum("links").alias("links"))
    found = look_up(sums, rows.select("row", "node", "stratum", "community"), "node")
    return found.where("after < stratum AND stratum <= through")
