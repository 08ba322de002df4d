"""A column of numbers that should be times, and whether they are dates or clocks in disguise."""

import math
import re
from dataclasses import dataclass

from pyspark.sql import Column
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.reading.numbers import plain_number
from coevo_spark.reading.sources import Opened
from coevo_spark.timeline.patterns import EPOCH_UNITS

# Below this a number is no epoch by itself: as seconds it would be before March 1973.
SMALL = 1e8
# Each unit takes the next three powers of ten; its own stand for the years 1973 to 2100.
_MAGNITUDES = dict(zip(EPOCH_UNITS, (1e8, 1e11, 1e14, 1e17), strict=True))
_PLAUSIBLE = 41
_DIGITS = {
    "yyyy": "(?:19|20)[0-9]{2}",
    "yy": "[0-9]{2}",
    "MM": "(?:0[1-9]|1[0-2])",
    "dd": "(?:0[1-9]|[12][0-9]|3[01])",
    "HH": "(?:[01][0-9]|2[0-4])",
    "mm": "[0-5][0-9]",
    "ss": "[0-5][0-9]",
}
_ZEROS = "0" * 14  # a number has lost those in front
# Of seconds that are truly counted, about a third look like a time of day, and fewer like a date.
_NEARLY_ALL = 0.95
# Few true epochs fit a pattern, so ten different ones do not all fit by chance.
_FEWEST_VALUES = 10


@dataclass(frozen=True)
class Numbers:
    source: Opened
    """With each row's value in the column `_number`."""
    value: Column
    is_given: Column
    given: int
    total: int
    """Of the values that are given, those that are numbers."""
    least: float
    most: float
    is_whole: bool
    zeros: int
    plausible: dict[str, int]
    """How many have the size of an epoch, by its unit."""

    @classmethod
    def of(cls, source: Opened, key: str, as_integers: bool) -> "Numbers":
        kind = source.types[key]
        if kind in ("float", "double"):
            is_given = F.coalesce(~F.isnan(key) & (F.col(key) != -math.inf), F.lit(False))
            value = F.when(is_given & (F.col(key) != math.inf), F.col(key).cast("double"))
        elif as_integers or kind == "long":
            value, is_given = F.expr(f"try_cast({key} AS LONG)"), F.col(key).isNotNull()
        else:
            # A spreadsheet's 1.25964E+09 has lost hours, so it is unreadable.
            is_rounded = F.col(key).cast("string").rlike("^ *[0-9](?:[.,][0-9]{1,5})?E[+]")
            value = F.when(~is_rounded, plain_number(source, key).cast("double"))
            is_given = F.coalesce(source.cell(key) != "-inf", F.lit(False))
        source, size = source.with_column("_number", value), F.abs(F.col("_number").cast("double"))
        given, total, least, most, fractions, zeros, *plausible = source.aggregate(
            count_if(is_given),
            F.count("_number"),
            F.min("_number"),
            F.max("_number"),
            count_if(size % 1 != 0),
            count_if(size == 0),
            *(count_if(size.between(low, low * _PLAUSIBLE)) for low in _MAGNITUDES.values()),
        )
        units = dict(zip(_MAGNITUDES, plausible, strict=True))
        return cls(
            source,
            value,
            is_given,
            given,
            total,
            least or 0,
            most or 0,
            not fractions,
            zeros,
            units,
        )

    @property
    def reach(self) -> float:
        return max(-self.least, self.most)

    def are_like(self, *patterns: str) -> bool:
        """Whether nearly all are written in one of these, as 54826 is in HHmmss."""
        return bool(self.source.aggregate(_count_like(*patterns))[0] >= _NEARLY_ALL * self.total)

    def are_dates(self, more_digits: int) -> bool:
        """Whether most are 20061231 followed by so many digits. The rest may be marks for none."""
        first, last = (date * 10**more_digits for date in (19000101, 21000101))
        if not self.is_whole or self.most < first or self.least >= last:
            return False
        dates = _count_like(*(date + "." * more_digits for date in ("yyyyMMdd", "99991231")))
        return bool(2 * self.source.aggregate(dates)[0] > self.total - self.zeros)

    def fitting(self, patterns: list[str]) -> list[str]:
        """Those that nearly all different values fit. Most fail at the least or greatest."""
        edges = [f"{_ZEROS}{int(edge)}" for edge in (self.least, self.most)]
        patterns = [own for own in patterns if all(re.match(_regex(own), edge) for edge in edges)]
        if not patterns:
            return []
        distinct = self.source.with_frame(self.source.frame.select("_number").distinct())
        total, *counts = distinct.aggregate(F.count("_number"), *map(_count_like, patterns))
        needed = max(_FEWEST_VALUES, _NEARLY_ALL * total)
        return [pattern for pattern, count in zip(patterns, counts, strict=True) if count >= needed]


def _regex(*patterns: str) -> str:
    either = re.sub("|".join(_DIGITS), lambda part: _DIGITS[part[0]], "|".join(patterns))
    return f"^0*(?:{either})$"


def _count_like(*patterns: str) -> Column:
    digits = F.expr(f"concat('{_ZEROS}', CAST(try_cast(_number AS LONG) AS STRING))")
    return count_if(digits.rlike(_regex(*patterns)))
