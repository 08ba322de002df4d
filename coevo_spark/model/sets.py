"""One number for each community of any set, so that all sets are measured in one pass."""

from itertools import accumulate

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import pick
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.steps import step_function


class Sets:
    """The community sets that are not empty. A community's `id` counts on through all of them."""

    def __init__(self, detect: Workspace) -> None:
        self.sizes = {(basis, method): count for basis, method, count in detect.facts["sets"]}
        self.names = list(self.sizes)
        *self._starts, self.communities = accumulate(self.sizes.values(), initial=0)

    def position(self) -> Column:
        """Of the set that a row's basis and method name."""
        return self._by_name(list(range(len(self.names))))

    def with_id(self, frame: DataFrame) -> DataFrame:
        return frame.withColumn(
            "id", (self._by_name(self._starts) + F.col("community")).cast("int")
        )

    def with_names(self, frame: DataFrame) -> DataFrame:
        bases, methods = zip(*self.names, strict=True)
        position = step_function("id", self._starts[1:], [str(at) for at in range(len(bases))])
        return frame.withColumn("set_id", F.expr(position)).withColumns(
            {
                "basis": pick("set_id", bases),
                "method": pick("set_id", methods),
                "community": F.col("id") - pick("set_id", self._starts),
            }
        )

    def _by_name(self, values: list[int]) -> Column:
        column = F.when(F.lit(False), 0)
        for (basis, method), value in zip(self.names, values, strict=True):
            column = column.when((F.col("basis") == basis) & (F.col("method") == method), value)
        return column
