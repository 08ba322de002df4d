"""One number for each community of any set, so that all sets are measured in one pass."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import mapped, pick
from coevo_spark.timeline.steps import step_function

GIVEN, TRACKED = "given", "tracked"
Step = tuple[int, int]
"""From one period up to, but not including, another."""


@dataclass(frozen=True)
class DatedSet:
    """A set whose members change: a tracked relation, or groups that are given with dates."""

    basis: str
    method: str
    steps: list[Step]
    """In order. Between them, it has no members."""
    in_activity: bool
    """Whether its communities were detected in an activity."""
    communities: int
    community_periods: int
    """The periods of all its communities' lives together."""
    member_steps: int
    """The sizes of all its communities in all steps together."""
    digest: str
    """Changes whenever its members do."""
    reason_if_empty: str

    @property
    def step_length(self) -> int:
        return self.steps[0][1] - self.steps[0][0]


@dataclass(frozen=True)
class Sets:
    """The community sets that are not empty. A community's `id` counts on through all of them."""

    names: list[tuple[str, str]]
    """Basis and method."""
    counts: list[int]
    """Of each set's communities."""
    digests: list[str] = field(default_factory=list)
    """Of each set's members."""
    size_groups: list[int] = field(default_factory=list)

    def position(self) -> Column:
        """Of the set that a row's basis and method name."""
        return self._by_name(list(range(len(self.names))))

    def rows_of(self, frame: DataFrame) -> DataFrame:
        """Those that belong to these sets."""
        return frame.where(self.position().isNotNull())

    def with_id(self, frame: DataFrame) -> DataFrame:
        number = self._by_name(self._first_ids) + F.col("community")
        return frame.withColumn("id", number.cast("int"))

    def with_names(self, frame: DataFrame) -> DataFrame:
        """Adds the basis, method and community of each row's `id`."""
        bases, methods = zip(*self.names, strict=True)
        position = step_function("id", self._first_ids[1:], list(map(str, range(len(bases)))))
        return frame.withColumn("set_id", F.expr(position)).withColumns(
            {
                "basis": pick("set_id", bases),
                "method": pick("set_id", methods),
                "community": F.col("id") - pick("set_id", self._first_ids),
            }
        )

    @property
    def _first_ids(self) -> list[int]:
        return list(accumulate(self.counts, initial=0))[:-1]

    def _by_name(self, values: list[int]) -> Column:
        by_method: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for (basis, method), value in zip(self.names, values, strict=True):
            by_method[method].append((basis, value))
        # Methods are few, so testing them first spares a row most comparisons.
        column = F.when(F.lit(False), 0)
        for method, bases in by_method.items():
            column = column.when(F.col("method") == method, mapped("basis", bases))
        return column
