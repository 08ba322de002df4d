"""A sampled column, and what its values look like."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.drafting import words
from coevo_spark.errors import examples
from coevo_spark.timeline.patterns import COMPACT, TIME_OF_DAY, USUAL_SPELLINGS, is_season

NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "<NA>", ".")
_OPEN_END = ("Inf", "inf", "-Inf", "-inf", "Infinity", "infinity", "0000-00-00")
_NUMBER = r"^[+-]?[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)?$"
_VALUES_TRIED = 200


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    hint: str
    """Its name, or nothing where the file has no header."""
    codes: np.ndarray
    """For each row, an index into `values`; -1 where the cell is empty."""
    values: np.ndarray
    """The distinct cells, trimmed, with 17.0 as 17."""
    cells: pa.Array
    """As the file has them."""

    @classmethod
    def of(cls, name: str, hint: str, cells: pa.Array) -> "Column":
        text = pc.replace_substring_regex(pc.utf8_trim_whitespace(cells), r"^(-?\d+)[.]0$", r"\1")
        coded = pc.if_else(pc.is_in(text, pa.array(["", "\\N"])), None, text).dictionary_encode()
        values = coded.dictionary.to_numpy(zero_copy_only=False)
        return cls(name, hint, coded.indices.fill_null(-1).to_numpy(), values, cells)

    def __len__(self) -> int:
        return len(self.codes)

    def says(self, hints: words.Words) -> bool:
        return words.says(self.hint, hints)

    def shown(self, most: int = 2) -> str:
        return examples((value[:30] for value in self.given[:most]), most)

    def by_row(self, of_values: np.ndarray, empty: object) -> np.ndarray:
        return np.append(of_values, np.array([empty], of_values.dtype))[self.codes]

    def holds(self, values: Iterable[str]) -> np.ndarray:
        return self.by_row(pd.Index(self.values).isin(list(values)), False)

    def spellings(self, values: Iterable[str]) -> list[str]:
        """The cells that stand for these values."""
        cells = self.cells.filter(pa.array(self.holds(values))).unique().to_pylist()
        return sorted({cell.strip() for cell in cells})

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    @cached_property
    def _is_given(self) -> np.ndarray:
        return ~pd.Index(self.values).isin([*NO_VALUE, *_OPEN_END])

    @cached_property
    def given(self) -> np.ndarray:
        """The values that are no mark for none."""
        return self.values[self._is_given]

    @cached_property
    def filled(self) -> np.ndarray:
        return self.by_row(self._is_given, False)

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.given))

    @cached_property
    def numbers(self) -> np.ndarray:
        """For each row; NaN where it has none."""
        text = pa.array(self.values, pa.string())
        text = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)
        numbers = pc.replace_substring(text, ",", ".").cast(pa.float64())
        return self.by_row(numbers.to_numpy(zero_copy_only=False), np.nan)

    @cached_property
    def known_numbers(self) -> np.ndarray:
        return self.numbers[np.isfinite(self.numbers)]

    @property
    def is_numeric(self) -> bool:
        return len(self.known_numbers) >= max(1, 0.99 * self.filled.sum())

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and not (self.known_numbers % 1).any()

    @property
    def is_unique(self) -> bool:
        return len(self.given) == len(self)

    @property
    def is_serial(self) -> bool:
        steps = np.diff(self.known_numbers)
        return self.is_whole and self.is_unique and len(steps) > 1 and np.median(steps) == 1

    @property
    def rises(self) -> bool:
        """Whether the rows are in its order, which may start anew a few times."""
        steps = np.diff(self.known_numbers)
        ups, downs = (steps > 0).sum(), (steps < 0).sum()
        return self.is_numeric and ups > 10 * downs and len(steps) >= 5

    @cached_property
    def piles_up(self) -> bool:
        """Delays and scores thin out around a usual value, while ids 17 and 18 are unrelated."""
        counts = np.log(np.unique(self.known_numbers, return_counts=True)[1])
        if not self.is_numeric or len(counts) < 20:
            return False
        is_smooth = np.mean(np.diff(counts) ** 2) < 0.4 * counts.var()
        return bool(is_smooth and max(counts[:3].mean(), counts[-3:].mean()) < counts.max() - 2)

    def lies_between(self, least: float, most: float) -> bool:
        """Leaving aside 0, -1 and 9999, which stand for no time."""
        numbers = self.known_numbers[~np.isin(self.known_numbers, (0, -1, 9999))]
        inside = ((least <= numbers) & (numbers <= most)).sum()
        return self.is_numeric and inside >= max(1, 0.98 * len(numbers))

    @cached_property
    def holds_dates(self) -> bool:
        return self._mostly(_is_date) and not self.holds_seasons

    @cached_property
    def holds_seasons(self) -> bool:
        """As 2008-09 and 2009-10 are, which would pass for months."""
        is_sure = len(self.given) > 1 or self.says(frozenset({"season", "year"}))
        return is_sure and len(self.given) > 0 and all(map(is_season, self.given))

    @cached_property
    def holds_clocks(self) -> bool:
        return self._mostly(lambda text: ":" in text and bool(TIME_OF_DAY.read(text)))

    @cached_property
    def holds_epochs(self) -> bool:
        soon = time.time() + 3e8
        return any(self.lies_between(1e8 * unit, soon * unit) for unit in (1, 1e3, 1e6, 1e9))

    @cached_property
    def holds_years(self) -> bool:
        return self.is_whole and self.lies_between(1500, 2100)

    @cached_property
    def holds_counts(self) -> bool:
        """They start at 1, and grow rarer from there."""
        is_falling = len(self.given) > 2 and self.values[self.counts.argmax()] == "1"
        return is_falling and self.is_whole and self.known_numbers.min() == 1

    @cached_property
    def holds_prose(self) -> bool:
        return self._mostly(lambda text: len(text.split()) > 6 and not re.search("[;|@]", text))

    def follows_from(self, *others: "Column") -> bool:
        """Whether rows that agree in the others, as many do, nearly always agree in this."""
        frame = pd.DataFrame({index: each.codes for index, each in enumerate([self, *others])})
        keys = len(frame.drop(columns=0).drop_duplicates())
        repeated = len(frame) - keys
        return repeated >= 3 and len(frame.drop_duplicates()) - keys <= 0.02 * min(repeated, keys)

    def _mostly(self, fits: Callable[[str], bool]) -> bool:
        spread = self.given[:: len(self.given) // _VALUES_TRIED + 1]
        tried = [text for text in spread if text not in ("0", "-1")]
        return sum(map(fits, tried)) >= max(1, 0.8 * len(tried))


def _is_date(text: str) -> bool:
    if parts := COMPACT.read(text):
        year, month, day = (int(parts[part]) for part in ("year", "month", "day"))
        return 1800 <= year <= 2100 and 1 <= month <= 12 and 1 <= day <= 31
    return any(spelling.read(text) for spelling in USUAL_SPELLINGS)
