"""The columns that say when a row starts, and when it ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.ends import share
from coevo_spark.drafting.moments import Moments, moments_of
from coevo_spark.drafting.sample import Sample
from coevo_spark.drafting.sections import Line, Question
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.times.file_names import times_in_names

_PARTS = {
    "year": ("year|yr|yyyy|(?<![a-z])y(?![a-z])", 0, 9999),
    "month": ("month|mnth|mon|mo(?![a-z])|(?<![a-z])m(?![a-z])", 1, 12),
    "day": ("day|dy|(?<![a-z])d(?![a-z])", 1, 31),
    "hour": ("hour|hr", 0, 24),
    "minute": ("minute|min", 0, 59),
}
_TIMELY = words.TIME | words.STEP | {*words.UNITS, "year", "month", "start", "begin"}
_FINER = ("date", "day", "week", "month", "quarter")
_MOST_TRIED = 4
_HAS_YEAR = re.compile("^(19|20)[0-9]{2}[^0-9.,]|[^0-9.,](19|20)[0-9]{2}$")


@dataclass(frozen=True)
class Times:
    time: Moments | None = None
    until: Moments | None = None
    """A later time in the same row."""
    doubt: Question | None = None

    @property
    def columns(self) -> list[Column]:
        return [column for each in (self.time, self.until) if each for column in each.columns]

    def lines(self) -> list[Line]:
        if not self.time:
            return [Line("time", self.doubt or False, "no column holds times")]
        lines = [Line("time", self.doubt or self.time.value, self.time.evidence())]
        if self.time.time_format:
            lines.append(Line("time_format", self.time.time_format, self.time.why))
        return lines

    def until_lines(self, rows: np.ndarray) -> list[Line]:
        assert self.time and self.until
        starts, ends = self.time.seconds[rows], self.until.seconds[rows]
        why = f"it is later than the start, and {share(np.isnan(ends).mean())} of rows have no end"
        lines = [Line("until", self.until.value, why)]
        covers = self.until.form.covers if self.until.form else None
        is_coarse = covers or not (ends[np.isfinite(ends)] % 86_400).any()
        if is_coarse and (equal := (starts == ends).sum()):
            why = f"{equal:,} rows end when they start, and would otherwise never be in force"
            lines.append(Line("until_inclusive", True, why))
        elif covers == "1y":
            question = Question(
                f"{self.until.columns[0].name!r} holds bare years. Is that the last year in force "
                "(true), or is it over when that year begins (false)?"
            )
            lines.append(Line("until_inclusive", question))
        return lines


def times_of(sample: Sample, *ids: Column) -> Times:
    """`ids` are the columns that say whom a row is about."""
    free = [column for column in sample.without(*ids) if len(column.given)]
    found = sorted(_candidates(free), key=lambda columns: _rank(columns, ids), reverse=True)
    if all(_can_only_end(columns[0]) for columns in found):
        found = []
    if (not found or len(found[0][0].given) == 1) and (named := _from_file_names(sample)):
        return Times(named)
    if not found or _rank(found[0], ids)[0] is False:
        return Times(doubt=_doubt_of_none(free, found))
    time = moments_of(found[0])
    if not time.has_time.any() and not time.time_format:
        question = Question(
            f"The times in {found[0][0].name!r} have no usual form ({found[0][0].shown()}). Which "
            'pattern, such as "d/M/yyyy H:mm", reads them?'
        )
        return Times(replace(time, time_format=question))
    times = Times(time, doubt=_doubt_of_years(time, free))
    for columns in found[1:_MOST_TRIED]:
        if not _rank(columns, ids)[0] or not _are_alike(columns, time.columns):
            continue
        other = moments_of(columns, start=time)
        if _is_later(other, time):
            if not times.until or (other.says(words.END) and not times.until.says(words.END)):
                times = replace(times, until=other)
        elif _rank(columns, ids)[:4] == _rank(time.columns, ids)[:4]:
            if _is_later(time, other):
                return Times(moments_of(columns), moments_of(time.columns, start=other))
            if not np.nanmedian(np.append(abs(other.seconds - time.seconds), 0)) <= 86_400:
                both = examples([time.columns[0].name, columns[0].name])
                times = replace(times, doubt=Question(f"Which of {both} holds a row's time?"))
    return times


def _candidates(free: list[Column]) -> Iterator[list[Column]]:
    """Each is one column, or the several that make up one time."""
    parted = [parts for year in free if len(parts := _date_parts(year, free)) > 1]
    yield from parted
    free = [column for column in free if not any(column in parts for parts in parted)]
    dates = [column for column in free if column.holds_dates]
    clocks = [column for column in free if _is_clock(column, bool(dates))]
    for column in free:
        if column in dates and ":" not in column.given[0] and column not in clocks and clocks:
            own = set(words.tokens(column.hint))
            yield [column, max(clocks, key=lambda clock: len(own & set(words.tokens(clock.hint))))]
        elif (column not in clocks or not dates) and _may_hold_times(column):
            yield [column]


def _date_parts(year: Column, free: list[Column]) -> list[Column]:
    """`start_year`, and then `start_month` and `start_day` as far as there are such columns."""

    def rests(column: Column, part: str) -> set[str]:
        name = column.hint.lower()
        return {
            name[: word.start()] + name[word.end() :] for word in re.finditer(_PARTS[part][0], name)
        }

    parts: list[Column] = []
    if year.holds_years and (family := rests(year, "year")):
        for part, (_, least, most) in _PARTS.items():
            column = next((each for each in free if rests(each, part) & family), None)
            if column is None or (column.filled < year.filled).any():
                break
            numbers = column.numbers[year.filled & (year.numbers > 0)]
            if ((numbers < least) | (numbers > most)).any():  # such as -9 for an unknown day
                break
            parts.append(column)
    return parts


def _is_clock(column: Column, beside_dates: bool) -> bool:
    if column.holds_dates or not column.filled.all():
        return False
    is_named = column.says(frozenset({"time", "clock", "hour", "hhmmss", "hhmm"}))
    is_small = column.is_whole and column.lies_between(0, 240_000)
    is_bare = not column.says(words.MEASURE) and len(words.tokens(column.hint)) <= 2
    fits = is_small and (
        (column.known_numbers % 100 < 60).all() or column.known_numbers.max() < 86_400
    )
    return (column.holds_clocks and not column.says(words.MEASURE)) or (
        beside_dates and is_named and is_bare and bool(fits)
    )


def _may_hold_times(column: Column) -> bool:
    is_named = column.says(_TIMELY | words.END) and not column.says(words.MEASURE - words.COUNT)
    if not column.is_numeric:
        has_digits = all(re.search("[0-9]", value) for value in column.given[:20])
        is_named = column.says(words.TIME) and has_digits and not column.says(words.ID)
        return column.holds_dates or column.holds_seasons or is_named
    if column.says(words.ID | words.MEASURE | words.PERSON) and not column.says(
        words.TIME | words.STEP
    ):
        return column.says(frozenset({"day", "week"})) and column.says(words.ID)
    if is_named or column.holds_dates or column.holds_epochs or column.holds_years:
        return True
    if column.hint or column.is_serial or column.known_numbers.min() < 0:
        return False
    # Weights crowd at their low end, while times fill their range.
    numbers = column.known_numbers
    return column.rises or (numbers.max() > 86_400 and np.median(numbers) > 0.15 * numbers.max())


def _can_only_end(column: Column) -> bool:
    """Small numbers called `stops` or `left` are times only beside a start."""
    is_dated = column.holds_dates or column.holds_epochs or column.holds_years
    return column.says(words.END) and not (is_dated or column.says(_TIMELY))


def _rank(columns: list[Column], ids: tuple[Column, ...]) -> tuple[object, ...]:
    first = columns[0]
    is_named = first.says(_TIMELY | words.END)
    # As the day on which the sender's account was made.
    is_personal = len(ids) > 1 and len(first.given) > 5 and any(map(first.follows_from, ids))
    is_dated = first.holds_dates or first.holds_epochs or first.holds_years or len(columns) > 1
    return (
        not (first.says(words.OTHER_TIME) or (is_personal and not is_named)),
        not first.says(words.END) or first.says(words.START - {"created"}),
        not is_personal,
        is_dated and (is_named or first.holds_dates or not first.hint),
        first.says(words.START),
        len(columns) > 1 or not first.holds_years,
        first.filled.mean() > 0.9,
        first.rises,
        len(first.given) * len(columns) if not first.holds_dates else len(first.given[0]),
    )


def _are_alike(columns: list[Column], others: list[Column]) -> bool:
    def form(column: Column) -> tuple[bool, ...]:
        return column.holds_dates, column.holds_epochs, column.holds_years

    is_step = not any(form(columns[0]))
    return form(columns[0]) == form(others[0]) and (
        not is_step or columns[0].says(words.END) or not columns[0].hint
    )


def _is_later(end: Moments, start: Moments) -> bool:
    both = end.has_time & start.has_time
    gaps = (end.seconds - start.seconds)[both]
    return bool((gaps > 0).any() and (gaps >= 0).mean() >= 0.97)


def _from_file_names(sample: Sample) -> Moments | None:
    if len(sample.input.files) == 1:
        return None
    try:
        times = times_in_names([file.place.path for file in sample.input.files])
    except CoevoError:
        return None
    if re.match("part|chunk|shard", sample.input.files[0].place.name.lower()):
        return None
    moments = moments_of(
        [Column.of("file", sample.input.label, pa.array(times).take(sample.files))]
    )
    return moments if moments.has_time.all() or moments.time_format else None


def _doubt_of_years(time: Moments, free: list[Column]) -> Question | None:
    """Bare years must not stand in for finer times that went unread."""
    year, *rest = time.columns
    if rest or not (year.holds_years or year.holds_seasons):
        return None
    for column in free:
        if column.hint.lower() in _FINER and len(column.given) > 1 and column is not year:
            return Question(
                f"{year.name!r} holds bare years, and {column.name!r} ({column.shown()}) seems to "
                f'say more. Write "{year.name}" if years are enough, or add a column of whole '
                "dates to the file and name that."
            )
    return None


def _doubt_of_none(free: list[Column], unlikely: list[list[Column]]) -> Question | None:
    """A log must not pass for a list with no times because its time went unnoticed."""
    for column in [*(columns[0] for columns in unlikely), *free]:
        is_counted = column.is_whole and len(column.given) > 1 and not column.is_serial
        is_bare = is_counted and not column.says(words.ID | words.MEASURE | words.PERSON)
        is_even = is_counted and column.counts.max() < 0.3 * len(column) and len(column) >= 20
        is_unread = (
            column.says(words.TIME | words.STEP | {"day", "week", "month", "year"})
            and len(column.given) > 1
        )
        is_unread = is_unread or all(map(_HAS_YEAR.search, [*column.given[:20]] or [""]))
        if (
            is_unread
            or [column] in unlikely
            or column.holds_clocks
            or (column.holds_epochs and column.rises and not column.says(words.ID | words.PERSON))
            or (is_bare and (column.rises or (is_even and not column.hint)))
        ):
            return Question(
                f"Does {column.name!r} ({column.shown()}) hold the time of each row? If so, name "
                "it here and run coevo check; if rows have no time, write false."
            )
    return None
