"""The several relations in one log, which a column of types or of signs tells apart."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.conditions import Condition, is_among, quoted
from coevo_spark.drafting.direction import DIRECTIONS
from coevo_spark.drafting.ends import Ends, share
from coevo_spark.study.limits import MAX_RELATIONS

# Values that describe one kind of link, and do not tell kinds apart.
_DETAILS = DIRECTIONS | {"to", "cc", "bcc", "in", "out", "incoming", "outgoing", "missed"} | {
    "true", "false", "yes", "no", "default", "sent", "received",
}  # fmt: skip


@dataclass(frozen=True)
class Layer:
    name: str
    condition: Condition


def layers_of(columns: list[Column], ends: Ends) -> list[Layer]:
    """Empty where the log is one relation."""
    types = [column for column in columns if _may_hold_types(column, ends)]
    if found := [column for column in types if _holds_types(column)]:
        return _by_type(max(found, key=lambda each: (not each.is_numeric, _telling(each))))
    return next((_by_sign(column) for column in columns if _holds_signs(column)), [])


def unclear_codes(columns: list[Column], ends: Ends) -> list[Column]:
    """Numbers under a name such as `tie`: kinds of links, their strengths, or 0 for none."""
    if any(column.says(words.OUTCOME) for column in columns):
        return []  # beside wins, ties are draws
    return [
        column
        for column in columns
        if column.is_whole
        and column.says(words.TYPE)
        and not column.says(words.MEASURE | words.CODED_TYPE)
        and _may_hold_types(column, ends)
    ]


def _may_hold_types(column: Column, ends: Ends) -> bool:
    if not 2 <= len(column.given) <= MAX_RELATIONS or column.ids <= _DETAILS:
        return False
    is_personal = column.follows_from(ends.src) or column.follows_from(ends.dst)
    is_of_an_end = column.says(words.SENDER | words.RECEIVER | words.PERSON) or bool(
        re.search("[12]$", column.hint)
    )
    is_named = column.says(words.TYPE) or _telling(column) > 0.5
    return column.filled.mean() > 0.5 and not is_of_an_end and (is_named or not is_personal)


def _holds_types(column: Column) -> bool:
    if column.is_numeric:
        return column.says(words.CODED_TYPE) and column.is_whole and not column.says(words.MEASURE)
    is_short = max(map(len, column.given)) <= 60 and len(column) >= 2 * len(column.given)
    return is_short and (column.says(words.TYPE) or _telling(column) > 0.5 or not column.hint)


def _telling(column: Column) -> float:
    """The share of its values that are words for relations."""
    known = words.STATE | words.ACTIVITY | words.GRANT | words.REVOKE
    return float(np.mean([words.says(value, known) for value in column.given]))


def _by_type(column: Column) -> list[Layer]:
    values = defaultdict(list)
    ended = {_subject(value) for value in column.given if words.says(value, words.REVOKE)}
    started = {_subject(value) for value in column.given if not words.says(value, words.REVOKE)}
    for value in column.given:
        # "friend_add" and "friend_remove" are one state.
        is_change = _subject(value) in ended & started
        name = (_subject(value) or "ties") if is_change else value.casefold()
        values[f"{column.hint}_{name}" if column.is_numeric else name].append(value)
    layers = []
    for name, own in values.items():
        passes = column.holds(own)
        why = f"{share(passes.mean())} of the rows"
        layers.append(Layer(name, Condition(is_among(column, own), passes, why)))
    layers.sort(key=lambda layer: -layer.condition.passes.sum())
    if not column.filled.all():
        why = f"{share(1 - column.filled.mean())} of the rows have no type"
        sql = f"NOT coalesce({is_among(column, list(column.given))}, false)"
        layers.append(Layer("other", Condition(sql, ~column.filled, why)))
    return layers


def _subject(value: str) -> str:
    """What a value starts or ends: `friend` for friend_add, and `follow` for unfollow."""
    changes = (words.GRANT | words.REVOKE) - words.STATE
    parts = (
        re.sub("^un(?=follow|friend)|(?<=follow)ed$", "", part) for part in words.tokens(value)
    )
    return "_".join(part for part in parts if part not in changes)


def _holds_signs(column: Column) -> bool:
    numbers = column.known_numbers
    is_signed = column.is_numeric and numbers.min() < 0 < numbers.max() and len(column.given) < 50
    return is_signed and (column.says(words.SIGN) or not column.hint)


def _by_sign(column: Column) -> list[Layer]:
    sides = {
        "positive": (">", column.numbers > 0),
        "negative": ("<", column.numbers < 0),
        "neutral": ("=", column.numbers == 0),
    }
    return [
        Layer(
            name, Condition(f"{quoted(column)} {sign} 0", rows, f"{share(rows.mean())} of the rows")
        )
        for name, (sign, rows) in sides.items()
        if rows.any()
    ]
