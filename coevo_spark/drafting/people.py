"""Tables about single people: their groups, and their attributes."""

from dataclasses import dataclass

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.actions import action_of
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.conditions import Condition, is_among, quoted, where_line
from coevo_spark.drafting.ends import share
from coevo_spark.drafting.kinds import lists_evidence
from coevo_spark.drafting.pairs import Pairs
from coevo_spark.drafting.relations import Drafted
from coevo_spark.drafting.sample import Sample
from coevo_spark.drafting.sections import Line, Question
from coevo_spark.drafting.times import Times, times_of

_MOST_ATTRIBUTES = 8


@dataclass(frozen=True)
class People:
    sample: Sample
    node: Column
    why: str

    def groups(self, name: str) -> Drafted | None:
        node = self.node
        others = [
            column
            for column in self.sample.without(node)
            if 0 < len(column.given) < max(2, len(column)) and not column.holds_dates
        ]
        named = [each for each in others if each.says(words.GROUP) and not each.says(words.MEASURE)]
        is_pairing = len(self.sample.columns) == 2 and not self._describes(others)
        if not others or (
            node.is_unique and not named and not is_pairing and not words.says(name, words.GROUP)
        ):
            return None
        times = times_of(self.sample, node, *named[:1]) if not node.is_unique or named else Times()
        others = [column for column in others if column not in times.columns]
        if not others:
            return None
        group = (
            named[0]
            if named
            else max(others, key=lambda each: (each.follows_from(node), len(each.given)))
        )
        value: str | Question = group.name
        if not named and len([each for each in others if len(each.given) > 2]) > 1:
            value = Question(f"Which column holds the group? The likeliest is {group.name!r}.")
        lines = [
            *self.sample.lines(),
            Line("node", node.name, self.why),
            Line("group", value, f"{len(group.given):,} groups, such as {group.shown()}"),
            *where_line(_in_a_group(group)),
            *self._dates(group, times),
        ]
        return Drafted(name, lines)

    def has_more_than(self, groups: Drafted) -> bool:
        """Whether it has attributes beside those groups."""
        used = [line.value for line in groups.lines]
        others = self.sample.without(self.node)
        return any(_kind(column) and column.name not in used for column in others)

    def attributes(self) -> list[Line]:
        """Empty unless there is one row for each person."""
        found = {column.name: _kind(column) for column in self.sample.without(self.node)}
        usable = [(name, kind) for name, kind in found.items() if kind]
        if not usable or not self.node.is_unique:
            return []
        why = 'each is a "number" or a "category"'
        if rest := [name for name, _ in usable[_MOST_ATTRIBUTES:]]:
            why += f"; {len(rest)} more could be added"
        return [
            *self.sample.lines(names_key="header"),
            Line("node", self.node.name, f"one row for each id; {self.why}"),
            Line("columns", dict(usable[:_MOST_ATTRIBUTES]), why),
        ]

    @staticmethod
    def _describes(columns: list[Column]) -> bool:
        """As age or sex does, which makes no groups."""
        return any(
            _kind(each) == "number" or (each.hint and len(each.given) <= 3) for each in columns
        )

    def _dates(self, group: Column, times: Times) -> list[Line]:
        if not times.time:
            return []
        rows = group.filled & self.node.filled
        pairs = Pairs.of(self.node.codes, group.codes, times.time.seconds, rows)
        if action := action_of(self.sample.without(self.node, group, *times.columns), pairs):
            return times.lines() + action.lines()
        if times.until:
            return times.lines() + times.until_lines(np.flatnonzero(rows))
        if pairs.lists and pairs.repeated > 0.1:
            return [*times.lines(), Line("snapshots", True, lists_evidence(pairs))]
        if pairs.repeated > 0.1:
            question = Question(
                f"The same member and group come up often in {times.time.columns[0].name!r}. "
                "Name it here if it is when a member joins, or write false for fixed groups."
            )
            return [Line("time", question)]
        # A date beside a person is seldom the day of joining, unless it says so.
        is_joining = times.time.says(words.START - {"created", "first"}) or not self.node.is_unique
        return times.lines() if is_joining else []


def people_of(sample: Sample, nodes: frozenset[str], share_seen: float) -> People | None:
    """`nodes` are the ids in the logs, of which `share_seen` of the rows were sampled."""

    def fit(column: Column) -> float:
        shared = len(column.ids & nodes)
        hinted = 0.2 if column.says(words.GROUP | words.MEASURE) else 1
        return shared**2 / max(1, len(column.ids | nodes)) * hinted

    node = max(sample.columns, key=fit)
    shared = len(node.ids & nodes)
    if shared < max(1, 0.3 * share_seen * min(len(node.ids), len(nodes))):
        return None
    return People(sample, node, f"{shared:,} of its {len(node.ids):,} ids are in the logs")


def _in_a_group(group: Column) -> list[Condition]:
    marks = [value for value in group.values if value not in group.given]
    if group.is_whole and group.says(words.ID):
        marks += [
            value
            for value in ("0", "-1")
            if value in group.values and group.holds([value]).sum() == group.counts.max()
        ]
    passes = (group.codes >= 0) & ~group.holds(marks)
    sql = f"NOT {is_among(group, marks)}" if marks else f"{quoted(group)} IS NOT NULL"
    why = f"{share(1 - passes.mean())} of rows have no group"
    return [] if passes.all() else [Condition(sql, passes, why)]


def _kind(column: Column) -> str | None:
    distinct = len(column.given)
    if distinct < 2 or column.holds_dates or column.holds_epochs or column.is_serial:
        return None
    is_number = len(column.known_numbers) == column.filled.sum()
    is_code = column.says(words.ID | words.GROUP | words.TYPE) and not column.says(words.MEASURE)
    if (
        is_number
        and not is_code
        and (distinct > 12 or not column.is_whole or column.says(words.MEASURE))
    ):
        return "number"
    return "category" if distinct <= max(2, len(column) / 2) else None
