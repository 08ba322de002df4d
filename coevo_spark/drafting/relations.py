"""Drafts the relations in one log."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.actions import action_of
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.conditions import Condition, is_among, passing, quoted, where_line
from coevo_spark.drafting.direction import direction_line, lists_both_ways
from coevo_spark.drafting.doubts import end_lines, refuse_matrix, unknown_ends
from coevo_spark.drafting.ends import Ends, share
from coevo_spark.drafting.kinds import WHICH_KIND, Kind, kind_of
from coevo_spark.drafting.layers import Layer, layers_of, unclear_codes
from coevo_spark.drafting.pairs import Pairs
from coevo_spark.drafting.sample import Sample
from coevo_spark.drafting.sections import Line, Question
from coevo_spark.drafting.span import Span
from coevo_spark.drafting.times import Times, times_of
from coevo_spark.errors import examples

_LISTED_TWICE = Line("repeats", "drop", "a link that is listed both ways counts once")
_RETURN_MATCHES = Line("repeats", "keep", "a match with the sides swapped is another match")


@dataclass(frozen=True)
class Drafted:
    name: str
    lines: list[Line]
    span: Span | None = None
    notes: tuple[str, ...] = ()


def relations_of(name: str, sample: Sample, ranked: list[Ends]) -> list[Drafted]:
    refuse_matrix(sample.input.label, sample.columns)
    source = sample.lines()
    if not ranked:
        lines = [*unknown_ends(sample.columns), *times_of(sample).lines(), Line("kind", WHICH_KIND)]
        return [Drafted(name, source + lines)]
    ends = ranked[0]
    times = times_of(sample, ends.src, ends.dst)
    source += [*end_lines(ranked, sample.columns, sample.input.header.remarks), *times.lines()]
    log = _Log(sample, ends, times, sample.without(ends.src, ends.dst, *times.columns))
    action = action_of(log.free, log.whole) if times.time else None
    layers = layers_of([each for each in log.free if not action or each is not action.column], ends)
    linked = [layer for layer in layers if (layer.condition.passes & ends.is_link).any()]
    if not linked:
        return [log.relation(name, source, None)]
    drafted = [log.relation(layer.name, source, layer) for layer in linked]
    notes = tuple(
        f"Rows with {layer.condition.sql} are left out: none joins two different ids."
        for layer in layers
        if not any(layer is each for each in linked)
    )
    return [replace(drafted[0], notes=drafted[0].notes + notes), *drafted[1:]]


@dataclass(frozen=True)
class _Log:
    sample: Sample
    ends: Ends
    times: Times
    free: list[Column]
    """The columns that hold neither an end nor a time."""

    @cached_property
    def whole(self) -> Pairs:
        return self.pairs([])

    def pairs(self, conditions: list[Condition]) -> Pairs:
        rows = self.ends.is_link & passing(conditions, len(self.sample))
        return Pairs.of(
            *self.ends.numbered, self.times.time.seconds if self.times.time else None, rows
        )

    def relation(self, name: str, source: list[Line], layer: Layer | None) -> Drafted:
        conditions = [layer.condition] if layer else []
        own = passing(conditions, len(self.sample))
        conditions += [each for each in self.ends.conditions() if not each.passes[own].all()]
        pairs, time = self.pairs(conditions) if conditions else self.whole, self.times.time
        rows = passing(conditions, len(self.sample))
        weight = next((column for column in self.free if _counts_links(column, rows, pairs)), None)
        named = [self.ends.src, self.ends.dst, *self.times.columns[:1]]
        hints = name if layer else " ".join([name, *(column.hint for column in named)])
        hints += " match" * self.ends.are_of_a_match
        action = action_of(self.free, pairs) if time else None
        kind = kind_of(pairs, self.times, action, hints, weight is not None, self.whole)
        is_unsure = any(line.key == "src" and isinstance(line.value, Question) for line in source)
        if is_unsure and time and kind.is_state and not kind.ending:  # it rests on the pairs
            kind = replace(kind, name=WHICH_KIND)
        elif weight and not (weight.hint or kind.is_state or pairs.repeated) and len(pairs) >= 30:
            kind = Kind(WHICH_KIND, f"no pair repeats, so {weight.name!r} may rate and not count")
        lines = [Line("kind", kind.name, kind.why), *kind.ending]
        if kind.is_state and not action and weight and not weight.numbers[rows].all():
            why = f"a row whose {weight.name!r} is 0 is no tie"
            conditions.append(Condition(f"{quoted(weight)} > 0", weight.numbers > 0, why))
            pairs = self.pairs(conditions)
        if time and not kind.is_state and not (dated := time.columns[0].filled)[rows].all():
            why = f"{share(1 - dated[rows].mean())} of rows have no time"
            conditions.append(Condition(f"{quoted(time.columns[0])} IS NOT NULL", dated, why))
        remarks = self.sample.input.header.remarks
        directed = direction_line(pairs, self.whole, self.ends, self.free, name, remarks)
        lines.append(directed)
        if not kind.is_state and directed.value is False and lists_both_ways(pairs):
            lines.append(_RETURN_MATCHES if self.ends.are_opponents else _LISTED_TWICE)
        if kind.name == "activity":
            lines += [*self._weight(weight, rows), self._min_links(pairs, weight)]
        where = where_line(conditions)
        is_sure = action or weight or self.ends.are_of_a_match  # a match that ends 0-0 took place
        doubt = None if is_sure else self._doubt_of_rows(pairs, conditions)
        if not (doubt or action or layer):
            doubt = self._doubt_of_codes(conditions)
        doubt = doubt or self._doubt_of_failures(pairs, conditions)
        if doubt := doubt or (self._doubt_of_receivers(pairs, conditions) if layer else None):
            where = [Line("where", doubt)]
        span = Span.of(name, time, pairs, not kind.is_state, self.sample.is_whole) if time else None
        notes = []
        if weight and kind.is_state:
            notes.append(
                f"The counts in {weight.name!r} are not used: {name} is a state, and ties have no "
                f"weights. To keep only strong ties, add a condition such as {quoted(weight)} >= 2 "
                "to the key where."
            )
        return Drafted(name, [*source, *where, *lines], span, tuple(notes))

    def _weight(self, weight: Column | None, rows: np.ndarray) -> list[Line]:
        if weight:
            least, most = weight.numbers[rows].min(), weight.numbers[rows].max()
            return [Line("weight", weight.name, f"a row counts as {least:g} to {most:g} links")]
        return [
            Line("weight", column.name, "if a row should count as this many links", True)
            for column in self.free
            if _may_weigh(column, rows) and (column.says(words.MEASURE) or not column.hint)
        ][:1]

    def _min_links(self, pairs: Pairs, weight: Column | None) -> Line:
        links = pairs.links(weight.numbers if weight else None)
        scale = self.sample.total / len(self.sample)
        for least in (5, 3, 2, 1):
            strong = int((links >= least).sum())
            if strong >= 0.2 * len(links) or strong * scale >= 1000:
                break
        why = f"{share(strong / max(1, len(links)))} of pairs have so many, for detection"
        return Line("min_links", least, why)

    def _doubt_of_codes(self, conditions: list[Condition]) -> Question | None:
        for column in unclear_codes(self.free, self.ends):
            sql = " AND ".join([*(each.sql for each in conditions), f"{quoted(column)} > 0"])
            return Question(
                f"{column.name!r} holds numbers ({column.shown(5)}), which may be strengths or "
                f'kinds of links. Which rows are links? Write a condition such as "{sql}". For '
                "kinds, copy this relation once for each number."
            )
        return None

    def _doubt_of_failures(self, pairs: Pairs, conditions: list[Condition]) -> Question | None:
        """A request that was declined is no tie."""
        for column in (each for each in self.free if len(each.values) <= 10):
            failed = [value for value in column.values if value.lower() in words.FAILED]
            if 0 < column.holds(failed)[pairs.rows.index].mean() < 1:
                sql = " AND ".join(
                    [*(each.sql for each in conditions), f"NOT {is_among(column, failed)}"]
                )
                return Question(
                    f"{column.name!r} is {examples(failed)} in some rows. Which rows are links? "
                    f'Write a condition such as "{sql}".'
                )
        return None

    def _doubt_of_receivers(self, pairs: Pairs, conditions: list[Condition]) -> Question | None:
        """One type of row may point at guilds or items, where the others point at people."""
        senders, received = self.whole.rows.src.unique(), self.whole.rows.dst
        by_chance = (1 - received.isin(senders).mean()) ** pairs.rows.dst.nunique()
        if self.ends.split or by_chance > 0.01 or pairs.rows.dst.isin(senders).any():
            return None
        dst, sql = self.ends.dst, " AND ".join(each.sql for each in conditions)
        shown = examples(dst.values[np.unique(dst.codes[pairs.rows.index])])
        return Question(
            f"In these rows {dst.name!r} ({shown}) never holds anyone who sends, as it does in "
            f'others. Write "{sql}" if they are people, and else delete this relation.'
        )

    def _doubt_of_rows(self, pairs: Pairs, conditions: list[Condition]) -> Question | None:
        """A table of all pairs, in which a column says which of them are linked."""
        if len(pairs.distinct) < 40 or pairs.density < 0.8 or pairs.rows.duplicated().mean() > 0.01:
            return None
        for column in self.free:
            if column.is_numeric and 0.2 < (column.numbers[pairs.rows.index] == 0).mean() < 1:
                sql = " AND ".join([*(each.sql for each in conditions), f"{quoted(column)} > 0"])
                return Question(
                    f"Nearly every possible pair has a row, and {column.name!r} is often 0. "
                    f'Which rows are links? Write a condition such as "{sql}".'
                )
        return None


def _may_weigh(column: Column, rows: np.ndarray) -> bool:
    numbers = column.numbers[rows]
    return bool(len(numbers) and ((numbers >= 0) & (numbers < 1e9)).all() and (numbers != 1).any())


def _counts_links(column: Column, rows: np.ndarray, pairs: Pairs) -> bool:
    if not _may_weigh(column, rows):
        return False
    if not column.hint:
        return column.holds_counts
    is_summed = pairs.lists or pairs.rows.time.nunique() <= 1
    if column.says(words.ACTIVITY) and not (is_summed or column.numbers[rows].all()):
        return False  # such as a tweet's retweet_count
    others = words.words_of(column.hint) - words.COUNT - words.ACTIVITY - {"num", "of", "edge"}
    is_named = column.says(words.COUNT) or column.hint.lower().startswith("num")
    return is_named and all(word[:-1] in words.words_of(column.hint) for word in others)
