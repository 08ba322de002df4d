"""Each person's random number, and a rough account of when and how widely they were linked.

The account only steers the sampling and the plan of a query. No term uses it.
"""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.predictors.history import from_both_ends
from coevo_spark.engine.frames import look_up
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.timeline.periods import Span

PEOPLE = "key int, draw long, spans long, blocks long, partners double"
"""`draw` follows from the id and the seed. `blocks` has a bit for each block of time in which
the person has a partner, and `partners` is their mean number there."""

_BLOCKS = 48


@dataclass(frozen=True)
class Blocks:
    window: Span

    @property
    def width(self) -> int:
        return (self.window[1] - self.window[0]) // _BLOCKS + 1

    def clipped_sql(self, instant: str) -> str:
        return f"least(greatest({instant}, {self.window[0]}L), {self.window[1]}L)"

    def bit_sql(self, instant: str) -> str:
        block = f"({self.clipped_sql(instant)} - ({self.window[0]}L)) div {self.width}L"
        return f"shiftleft(1L, CAST({block} AS INT))"


def people(nodes: DataFrame, partners: DataFrame, blocks: Blocks, seed: int) -> DataFrame:
    length = f"{blocks.clipped_sql('until')} - {blocks.clipped_sql('since')}"
    spans = from_both_ends(
        partners,
        f"2 * {blocks.bit_sql('until - 1')} - {blocks.bit_sql('since')} AS blocks",
        # Whole numbers, so that the order of the sum cannot matter.
        f"({length}) div {blocks.width // 1000 + 1}L AS thousandths",
    )
    linked = in_many_groups(spans.withColumnRenamed("node", "key"), "key").agg(
        F.count("*").alias("spans"),
        F.bit_or("blocks").alias("blocks"),
        F.sum("thousandths").alias("thousandths"),
    )
    return linked.join(nodes, "key", "right").selectExpr(
        "key",
        f"xxhash64({seed}L, node) AS draw",
        "coalesce(spans, 0) AS spans",
        "coalesce(blocks, 0) AS blocks",
        "coalesce(thousandths / 1000.0D / greatest(bit_count(blocks), 1), 0) AS partners",
    )


def census() -> list[Column]:
    """Aggregates of `people`: `everyone`, the most `present` in a block, and the `most_spans`."""
    present = ", ".join(f"sum(shiftright(blocks, {block}) & 1)" for block in range(_BLOCKS))
    sums = ("count(*) everyone", f"greatest({present}) present", "max(spans) most_spans")
    return [F.expr(one) for one in sums]


def with_draw(frame: DataFrame, people: DataFrame, column: str) -> DataFrame:
    """Adds `COLUMN_draw` for the person in the column."""
    return look_up(frame, people.selectExpr(f"key AS {column}", f"draw AS {column}_draw"), column)
