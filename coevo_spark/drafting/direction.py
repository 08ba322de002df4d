"""Whether a link from a to b is also one from b to a."""

import re

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.ends import Ends, share
from coevo_spark.drafting.pairs import Pairs
from coevo_spark.drafting.sections import Line

DIRECTIONS = frozenset({"directed", "undirected", "mutual"})
_ENOUGH_PAIRS = 20
# Tools give these names to the ends of undirected links too.
_ANY_ENDS = {"src", "dst", "source", "target", "from", "to", "author", "actor", "partner", "ally"}


def lists_both_ways(pairs: Pairs) -> bool:
    return len(pairs.distinct) >= _ENOUGH_PAIRS and pairs.mirrored >= 0.98


def direction_lines(
    pairs: Pairs, whole: Pairs, ends: Ends, others: list[Column], name: str, remarks: str
) -> list[Line]:
    """`whole` are the pairs of the whole log, and `remarks` the comments at its top."""
    return [
        Line("directed", *(_stated(pairs, others, remarks) or _judged(pairs, whole, ends, name)))
    ]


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


def _is_no_accident(pairs: Pairs, ends: Ends) -> bool:
    """That no pair comes up both ways. Undirected lists often put the smaller id first."""
    src, dst = (end.numbers[pairs.rows.index] for end in (ends.src, ends.dst))
    return ends.are_twins or bool((src < dst).all()) or pairs.mutual_by_chance >= 3


def _judged(pairs: Pairs, whole: Pairs, ends: Ends, name: str) -> tuple[bool, str]:
    if not whole.mutual:  # then all its relations are listed in one way
        pairs = whole
    if len(pairs.distinct) < _ENOUGH_PAIRS:
        return True, "too few pairs to tell; false if a link from a to b is also one from b to a"
    if lists_both_ways(pairs):
        return False, "nearly every link is listed both ways"
    roles = (words.SENDER | words.RECEIVER) - _ANY_ENDS
    has_roles = ends.have_roles and (ends.src.says(roles) or ends.dst.says(roles))
    is_one_way = has_roles or ends.split or words.says(name, words.ONE_WAY)
    if not (pairs.mutual or is_one_way) and _is_no_accident(pairs, ends):
        return False, "no pair is ever listed both ways; true if the order has a meaning"
    return True, f"{share(pairs.mutual)} of the pairs also come up the other way round"
