"""The two columns that hold a link's ends: those that share many ids."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import NO_VALUE, Column
from coevo_spark.drafting.conditions import Condition, is_among, quoted
from coevo_spark.errors import examples

_NOBODY = (*NO_VALUE, "[deleted]", "[removed]", "unknown", "Unknown", "undefined")
_SIDES = (
    {"1", "2"},
    {"0", "1"},
    {"a", "b"},
    {"i", "j"},
    {"u", "v"},
    {"x", "y"},
    {"head", "tail"},
    {"start", "end"},
)
_OPPONENTS = ({"home", "away"}, {"home", "visitor"}, {"visitor", "opponent"}, {"white", "black"})
FEW_ROWS = 10
_MOST_RIVALS = 8


@dataclass(frozen=True)
class Ends:
    src: Column
    dst: Column
    split: str | None = None
    are_scored: bool = False
    """Whether the table has a score for each, as `score1` and `score2` beside `team1`."""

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
        is_lettered = a[:-1] == b[:-1] and {a[-1:], b[-1:]} in _SIDES
        return self._differing in _SIDES or is_lettered or self.are_opponents

    @property
    def are_opponents(self) -> bool:
        """The sides of a match, of which neither sends anything."""
        return self._differing in _OPPONENTS

    @property
    def are_of_a_match(self) -> bool:
        return self.are_opponents or self.are_scored or self._differing == {"winner", "loser"}

    @property
    def _differing(self) -> set[str]:
        return set(words.tokens(self.src.hint)) ^ set(words.tokens(self.dst.hint))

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
        score *= 1e-6 if self.are_amounts else 1
        for column in columns:
            score *= 0.1 if column.says(words.MEASURE) else 1
            score *= 1.5 if column.says(words.ID | words.PERSON) or _leaning(column) else 1
        is_odd = any(_counts_rows(each) or is_named_time(each) for each in columns)
        is_fair = self.overlap or self.have_roles
        return is_fair and not is_odd and not self._are_spell, score

    @property
    def are_amounts(self) -> bool:
        return not self.have_roles and any(
            each.piles_up or (each.is_numeric and each.says(words.MEASURE))
            for each in (self.src, self.dst)
            if not each.says(words.ID | words.PERSON)
        )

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
            if len(negative) <= 2 and len(column.given) > FEW_ROWS:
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
    fitting = [column for column in columns if may_hold_ids(column)]
    found = [_in_order(a, b) for a, b in combinations(fitting, 2)]
    scores = [each for each in columns if each.is_numeric and each.says(words.SCORE)]
    if any(Ends(a, b).are_twins for a, b in combinations(scores, 2)):
        found = [replace(ends, are_scored=ends.are_twins) for ends in found]
    found.sort(key=lambda ends: ends.rank, reverse=True)
    rivals = found[:_MOST_RIVALS]
    likely = [ends for ends in rivals if not any(_has_pair_id(ends, each) for each in rivals)]
    found[:_MOST_RIVALS] = likely
    for index, ends in enumerate(found[:_MOST_RIVALS]):
        if index and ends.rank[0] and _are_facts_about(found[0], ends, columns):
            return [ends, *found[index + 1 :]]
    return found


def _has_pair_id(ends: Ends, rival: Ends) -> bool:
    """A column that numbers the rival's pairs shares its small numbers with both of their ends."""
    own = {ends.src, ends.dst} - {rival.src, rival.dst}
    if len(own) != 1 or not rival.rank[0] or _leaning(column := own.pop()):
        return False
    if len(column.values) <= max(FEW_ROWS, len(rival.src.values), len(rival.dst.values)):
        return False
    rows = pd.DataFrame(np.column_stack([column.codes, np.sort(rival.numbered, axis=0).T]))
    ids, pairs, both = (len(rows.drop_duplicates(keys)) for keys in ([0], [1, 2], [0, 1, 2]))
    return ids == both and 2 * pairs >= ids  # the two ways of a pair may have an id each


def _are_facts_about(facts: Ends, ends: Ends, columns: list[Column]) -> bool:
    """As two countries' populations in a year are, which share more values than their codes."""
    times = [
        each for each in columns if each.holds_years or each.holds_dates or is_named_time(each)
    ]
    is_earlier = columns.index(ends.src) < columns.index(facts.src)
    if not is_earlier or (facts.src.says(words.ID) and facts.dst.says(words.ID)):
        return False  # ids follow from names too, but keep namesakes apart
    return any(
        facts.src.follows_from(ends.src, time) and facts.dst.follows_from(ends.dst, time)
        for time in times[:2]
    )


def may_hold_ids(column: Column) -> bool:
    if not len(column.given) or column.holds_clocks or column.holds_prose:
        return False
    has_fractions = column.is_numeric and not column.is_whole
    is_list = has_fractions and any("," in value for value in column.given[:100])
    is_measure = has_fractions and not (is_list and _leaning(column) > 0)
    return not (column.holds_dates or column.holds_seasons or is_measure)


def is_named_time(column: Column) -> bool:
    named = column.says(words.TIME | words.STEP | {*words.UNITS, "year", "month"})
    is_edge = column.says(words.END - {"to"} | {"start", "begin"}) and not column.says(words.ID)
    return column.is_numeric and (named or is_edge)


def _counts_rows(column: Column) -> bool:
    return column.is_unique and len(column) >= FEW_ROWS and not _leaning(column)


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
