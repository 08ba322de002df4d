"""Whether a link from a to b is also one from b to a."""

import re

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.ends import Ends, share
from coevo_spark.drafting.pairs import Pairs
from coevo_spark.drafting.sections import Line, Question

DIRECTIONS = frozenset({"directed", "undirected", "mutual"})
_ENOUGH_PAIRS = 20
# Tools give these names to the ends of undirected links too.
_ANY_ENDS = {"src", "dst", "source", "target", "from", "to", "author", "actor", "partner", "ally"}
_WAYS = ({"in", "out"}, {"incoming", "outgoing"}, {"inbound", "outbound"}, {"received", "sent"})
_WHICH_DIRECTION = Question(
    "Does a link run one way, as a citation or an order does (true), or does it hold for both, "
    "as a friendship does (false)?"
)


def lists_both_ways(pairs: Pairs) -> bool:
    return len(pairs.distinct) >= _ENOUGH_PAIRS and pairs.mirrored >= 0.98


def direction_line(
    pairs: Pairs, whole: Pairs, ends: Ends, others: list[Column], name: str, remarks: str
) -> Line:
    """`whole` are the pairs of the whole log, and `remarks` the comments at its top."""
    found = _stated(pairs, others, remarks) or _judged(pairs, whole, ends, others, name)
    return Line("directed", *found)


def _stated(pairs: Pairs, others: list[Column], remarks: str) -> tuple[bool, str] | None:
    for column in (each for each in others if len(each.values) <= 3):
        codes = np.unique(column.codes[pairs.rows.index])
        said = {value.lower() for value in column.values[codes[codes >= 0]]}
        if column.hint.lower() == "directed" and said in ({"true"}, {"false"}):
            return said == {"true"}, f"as {column.name!r} says"
        if len(said) == 1 and said <= DIRECTIONS:
            return said == {"directed"}, f"every row says {min(said).title()!r}"
    if above := re.match(r"%\s*(a?sym)\b|%%.* symmetric", remarks):
        return above[1] == "asym", "as the file's first line says"
    return None


def _judged(
    pairs: Pairs, whole: Pairs, ends: Ends, others: list[Column], name: str
) -> tuple[bool | Question, str]:
    if ends.are_opponents:
        return False, "the ends are the two sides of a match"
    if not ends.have_roles and (column := next(filter(_holds_ways, others), None)):
        return Question(
            f"{column.name!r} ({column.shown()}) seems to say which way each row runs, but a "
            "directed link always runs from src to dst. Write false to ignore the direction, or "
            "swap the ends of the incoming rows in the file and write true."
        ), ""
    if not whole.mutual:  # then all its relations are listed in one way
        pairs = whole
    if len(pairs.distinct) < _ENOUGH_PAIRS:
        return True, "too few pairs to tell; false if a link from a to b is also one from b to a"
    if lists_both_ways(pairs):
        if _ways_differ(pairs, ends, others):
            return True, "pairs are listed both ways, but with different numbers"
        return False, "nearly every link is listed both ways"
    if ends.are_scored:
        return False, "each end has a score, as the sides of a match do"
    roles = (words.SENDER | words.RECEIVER) - _ANY_ENDS
    has_roles = ends.have_roles and (ends.src.says(roles) or ends.dst.says(roles))
    is_one_way = has_roles or ends.split or words.says(name, words.ONE_WAY)
    if not is_one_way and pairs.mutual < 0.1 and pairs.are_sensed:
        return False, "a sensor seems to list who is near whom, each pair in one order"
    if not (pairs.mutual or is_one_way):
        why = "no pair is ever listed both ways"
        if ends.are_twins or words.says(name, words.TWO_WAY) or _is_half(pairs, ends, others):
            return False, f"{why}; true if the order has a meaning"
        if not ends.src.hint:
            return _WHICH_DIRECTION, f"{why}, and the columns have no names"
        if pairs.mutual_by_chance >= 3:
            return _WHICH_DIRECTION, f"{why}, though chance would give some"
    return True, f"{share(pairs.mutual)} of the pairs also come up the other way round"


def _holds_ways(column: Column) -> bool:
    """As in a log of each person's own calls, where the owner always comes first."""
    return len(column.given) <= 4 and any(ways <= column.ids for ways in _WAYS)


def _ways_differ(pairs: Pairs, ends: Ends, others: list[Column]) -> bool:
    """As the flows between two places do. In a sum, it is no matter that two columns swap."""
    amounts = [
        np.nan_to_num(column.numbers)
        for column in others
        if column.is_numeric
        and not (column.is_serial or column.says(words.ID))
        and not (np.diff(column.known_numbers) > 0).all()  # a row's number, in a sample
        and not (column.follows_from(ends.src) or column.follows_from(ends.dst))
    ]
    return bool(amounts) and pairs.agreeing(np.sum(amounts, axis=0)) < 0.8


def _is_half(pairs: Pairs, ends: Ends, others: list[Column]) -> bool:
    """Whether the ids are always in one order, as in one half of a symmetric matrix."""
    rows, columns = pairs.rows.index, (ends.src, ends.dst)
    if all(end.is_numeric for end in columns):
        src, dst = (end.numbers[rows] for end in columns)
    elif ends.overlap:
        src, dst = (end.values[end.codes[rows]] for end in columns)
    else:
        return False
    # Citations and replies also run from larger ids to smaller ones, but are not counted.
    is_counted = any(column.holds_counts for column in others)
    return bool((src < dst).all() or (is_counted and (src > dst).all()))
