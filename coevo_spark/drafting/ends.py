"""The two columns that hold a link's ends: those that share many ids."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import NO_VALUE, Column
from coevo_spark.drafting.conditions import Condition, is_among, quoted
from coevo_spark.drafting.sections import Line, Question
from coevo_spark.errors import examples

_NOBODY = (*NO_VALUE, "[deleted]", "[removed]", "unknown", "Unknown", "undefined")
_SIDES = ({"1", "2"}, {"0", "1"}, {"a", "b"}, {"i", "j"}, {"u", "v"}, {"x", "y"}, {"head", "tail"})
_FEW_ROWS = 10


@dataclass(frozen=True)
class Ends:
    src: Column
    dst: Column
    split: str | None = None

    @cached_property
    def receivers(self) -> frozenset[str]:
        if not self.split:
            return self.dst.ids
        return frozenset(item for cell in self.dst.ids for item in _items(cell, self.split))

    @cached_property
    def nodes(self) -> frozenset[str]:
        return self.src.ids | self.receivers

    @cached_property
    def shared(self) -> int:
        return len(self.src.ids & self.receivers)

    @cached_property
    def numbered(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's ends, in one numbering. A list counts as one receiver."""
        numbers = pd.factorize(np.concatenate([self.src.values, self.dst.values]))[0]
        count = len(self.src.values)
        return self.src.by_row(numbers[:count], -1), self.dst.by_row(numbers[count:], -1)

    @cached_property
    def is_link(self) -> np.ndarray:
        return np.asarray(self.src.filled & self.dst.filled & np.not_equal(*self.numbered))

    @property
    def have_roles(self) -> bool:
        """Whether their names tell a sender from a receiver."""
        return _leaning(self.src) < 0 < _leaning(self.dst)

    @property
    def are_twins(self) -> bool:
        """Named alike, as `code1` and `code2`, or `ida` and `idb`."""
        a, b = self.src.hint.lower(), self.dst.hint.lower()
        differing = set(words.tokens(self.src.hint)) ^ set(words.tokens(self.dst.hint))
        return differing in _SIDES or (a[:-1] == b[:-1] and {a[-1:], b[-1:]} in _SIDES)

    @property
    def are_named(self) -> bool:
        return self.have_roles or self.are_twins

    @property
    def overlap(self) -> bool:
        fewer = min(len(self.src.ids), len(self.receivers))
        return self.shared >= max(2, 0.1 * fewer)

    @property
    def are_plain(self) -> bool:
        """Whether nothing says that the table is about single people rather than links."""
        if self.are_named:
            return self.overlap or self.have_roles
        columns = self.src, self.dst
        is_odd = any(each.is_unique or each.says(words.MEASURE) for each in columns)
        is_roster = self.src.says(words.GROUP) != self.dst.says(words.GROUP)
        return self.shared >= 0.3 * len(self.nodes) and not is_odd and not is_roster

    @cached_property
    def rank(self) -> tuple[bool, float]:
        """Serial numbers and times share values by accident, so they come last."""
        columns = self.src, self.dst
        score = (self.shared + 0.5) ** 2 / len(self.nodes) * self._different
        score *= 4 if self.are_named else 1
        for column in columns:
            score *= 0.1 if column.says(words.MEASURE) else 1
            score *= 1.5 if column.says(words.ID | words.PERSON) or _leaning(column) else 1
        is_odd = any(_counts_rows(each) or _is_named_time(each) for each in columns)
        is_fair = self.overlap or self.have_roles
        return is_fair and not is_odd and not self._are_spell, score

    @property
    def _different(self) -> float:
        """An id and a copy of it are no link."""
        return float(self.is_link.sum() / max(1, (self.src.filled & self.dst.filled).sum())) ** 2

    @property
    def _are_spell(self) -> bool:
        a, b = self.src, self.dst
        are_times = (a.holds_epochs and b.holds_epochs) or (a.holds_years and b.holds_years)
        return are_times and not self.are_named and not (b.numbers < a.numbers)[b.numbers > 0].any()

    def conditions(self) -> list[Condition]:
        """Leave out rows with no one at an end, which would be bad rows or make a false hub."""
        found = []
        for column in (self.src, self.dst):
            marks = [value for value in _NOBODY if value in column.values]
            if all(len(value) == 2 for value in column.given[:50]) and not column.is_numeric:
                marks = []  # NA is Namibia
            negative = np.unique(column.known_numbers[column.known_numbers < 0])
            if len(negative) <= 2 and len(column.given) > _FEW_ROWS:
                marks += [f"{number:.0f}" for number in negative if number % 1 == 0]
            passes = (column.codes >= 0) & ~column.holds(marks)
            if not passes.all():
                sql = f"NOT {is_among(column, marks)}" if marks else f"{quoted(column)} IS NOT NULL"
                shown = f" ({examples(marks)})" if marks else ""
                why = f"{share(1 - passes.mean())} of rows have no one in {column.name!r}{shown}"
                found.append(Condition(sql, passes, why))
        return found


def share(part: float) -> str:
    return "under 1%" if 0 < part < 0.01 else "over 99%" if 0.99 < part < 1 else f"{part:.0%}"


def ranked_ends(columns: list[Column]) -> list[Ends]:
    """The likeliest first."""
    fitting = [column for column in columns if _may_hold_ids(column)]
    found = [_in_order(a, b) for a, b in combinations(fitting, 2)]
    return sorted(found, key=lambda ends: ends.rank, reverse=True)


def end_lines(ranked: list[Ends], columns: list[Column], remarks: str) -> list[Line]:
    """`remarks` are the comments at the top of the file."""
    if not ranked:
        return unknown_ends(columns)
    ends = ranked[0]
    src, dst = ends.src, ends.dst
    evidence = (
        f"{ends.shared:,} of {len(ends.nodes):,} ids are in both {src.name!r} and {dst.name!r}"
    )
    if doubt := _doubt(ranked, columns, remarks):
        ask = "Which column holds a link's"
        lines = [
            Line(
                "src", Question(f"{doubt} {ask} sender? The likeliest is {src.name!r}."), evidence
            ),
            Line("dst", Question(f"{ask} receiver? The likeliest is {dst.name!r}.")),
        ]
    else:
        lines = [Line("src", src.name, evidence), Line("dst", dst.name, f"such as {dst.shown()}")]
    if ends.split:
        lists = examples((cell[:40] for cell in dst.given if ends.split in cell), 1)
        lines.append(Line("split", ends.split, f"cells such as {lists} list several ids"))
    return lines


def unknown_ends(columns: list[Column]) -> list[Line]:
    names = examples((column.name for column in columns), 15)
    return [
        Line("src", Question(f"No two columns share ids. Which of {names} holds a link's sender?")),
        Line("dst", Question("Which column holds a link's receiver?")),
    ]


def _doubt(ranked: list[Ends], columns: list[Column], remarks: str) -> str | None:
    ends, *others = ranked
    src, dst = ends.src, ends.dst
    both = f"{src.name!r} and {dst.name!r}"
    is_two_mode = src.says(words.THING) != dst.says(words.THING) and not ends.have_roles
    if is_two_mode or re.search(r"^%\s*bip", remarks):
        return f"{both} seem to hold two kinds of things, but a link joins two of one kind."
    if not ends.rank[0]:
        is_all = len([each for each in ranked if not _has_time(each)]) == 1 and not _has_time(ends)
        is_tiny = len(src) < _FEW_ROWS
        is_all = is_all or (is_tiny and not src.hint and [src, dst] == columns[:2])
        if not ends.overlap and not (is_tiny and (is_all or ends.are_named)):
            return "No two columns share many ids, as the ends of links among people would."
        if not (is_all or ends.are_named):
            return f"{both} share values, but one of them looks like a time or a row's number."
        return None
    if not ends.are_named and len(columns) > 2 and len(src) >= 5 * _FEW_ROWS:
        most = max(len(each.ids) for each in columns if _may_hold_ids(each))
        is_weak = ends.shared < 0.05 * len(ends.nodes) or (ends.shared < 5 and most > 20)
        if is_weak or src.says(words.MEASURE) or dst.says(words.MEASURE):
            return f"{both} share values, but perhaps by accident."
    for other in others:
        is_close = other.rank[0] and other.rank[1] > 0.75 * ends.rank[1]
        if is_close and len(src) >= _FEW_ROWS and not _are_same_people(ends, other):
            return f"{other.src.name!r} and {other.dst.name!r} share about as many ids as {both}."
    return None


def _are_same_people(ends: Ends, other: Ends) -> bool:
    """As ids and names are."""
    return all(
        any(column is own or column.follows_from(own) for own in (ends.src, ends.dst))
        for column in (other.src, other.dst)
    )


def _may_hold_ids(column: Column) -> bool:
    if not len(column.given) or column.holds_clocks or column.holds_prose:
        return False
    has_fractions = column.is_numeric and not column.is_whole
    is_list = has_fractions and any("," in value for value in column.given[:100])
    is_measure = has_fractions and not (is_list and _leaning(column) > 0)
    return not (column.holds_dates or is_measure)


def _is_named_time(column: Column) -> bool:
    named = column.says(words.TIME | words.STEP | {*words.UNITS, "year", "month"})
    return column.is_numeric and (named or column.says(words.END - {"to"} | {"start", "begin"}))


def _has_time(ends: Ends) -> bool:
    return any(_is_named_time(each) or each.holds_epochs for each in (ends.src, ends.dst))


def _counts_rows(column: Column) -> bool:
    return column.is_unique and len(column) >= _FEW_ROWS and not _leaning(column)


def _leaning(column: Column) -> int:
    """Below 0 for a sender's name, and above for a receiver's, such as `reply_to_author`."""
    return (
        1
        if column.says(words.RECEIVER) and not column.says(frozenset({"from", "source"}))
        else (-column.says(words.SENDER))
    )


def _in_order(a: Column, b: Column) -> Ends:
    a, b = (b, a) if _leaning(a) > _leaning(b) else (a, b)
    if separator := _separator(b, a):
        return Ends(a, b, separator)
    if _leaning(a) == _leaning(b) and (separator := _separator(a, b)):
        return Ends(b, a, separator)
    return Ends(a, b)


def _separator(lists: Column, other: Column) -> str | None:
    """Where most items of the cells that have it are ids elsewhere, or addresses."""
    tried = [cell.casefold() for cell in lists.given[:: len(lists.given) // 1000 + 1]]
    for separator in ";|,":
        marked = [cell for cell in tried if separator in cell or cell.startswith("['")]
        items = [
            item for cell in marked if cell not in other.ids for item in _items(cell, separator)
        ]
        known = sum(item in other.ids or item in lists.ids or "@" in item for item in items)
        if 2 * known > len(items) and any(separator in cell for cell in marked):
            return separator
    return None


def _items(cell: str, separator: str) -> list[str]:
    items = (item.strip(" '\"[](){}") for item in cell.split(separator))
    return [item for item in items if item]
