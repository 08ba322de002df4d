"""Columns in a filter that hold no times. Text takes the type of what it is compared with."""

import re
from typing import Any

from pyspark.sql import Column
from pyspark.sql import functions as F
from sqlglot import exp

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import examples
from coevo_spark.reading.cells import text_or_null
from coevo_spark.reading.filters import tree
from coevo_spark.reading.formats.names import TEXT_KEYS, plain
from coevo_spark.reading.numbers import INFINITY, plain_number
from coevo_spark.reading.sources import Opened

_ARITHMETIC = {
    *("add", "sub", "mul", "div", "intdiv", "mod", "neg", "abs", "round", "floor", "ceil"),
    *("pow", "sqrt", "ln", "log", "exp", "sign"),
}
_TRUE, _FALSE = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")
# Fewer than for times and numbers, since "none" can be a kind of thing.
_NULL_WORDS = ("NULL", "null", "NA", "NaN", "NaT", "<NA>", "0000-00-00", "0000-00-00 00:00:00")
_QUOTED_NUMBER = re.compile("-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?")


def has_role(source: Opened, key: str, roles: tuple[str, ...]) -> bool:
    """Whether the study names the same column in one of these keys."""
    return plain(source.names[key]) in {plain(source.names.get(role, "")) for role in roles}


def is_id(source: Opened, key: str) -> bool:
    return has_role(source, key, TEXT_KEYS)


def with_values(source: Opened, columns: list[Any]) -> Opened:
    """Adds each column in the type that its use calls for, and points the filter to that."""
    values = {}
    for node, use in [(node, _use_of(node, source)) for node in columns]:
        name = f"{node.meta['key']}_{use}"
        if name not in values:
            values[name] = _value_as(source, node.meta["key"], use)
        for other in tree.peers(node) if use == "number" else ():
            if other.is_string and _QUOTED_NUMBER.fullmatch(other.name):
                other.replace(exp.Literal.number(other.name))
        node.replace(exp.column(name))
    return source.with_frame(source.frame.withColumns(values)) if values else source


def _use_of(node: Any, source: Opened) -> str:
    """How the filter uses a column: as typed, or as text, optional text, number or boolean."""
    key = node.meta["key"]
    if source.types[key] != "string":
        return "typed"
    place, others = tree.with_brackets(node), tree.peers(node)
    context = place.parent.key if place.parent else "and"
    if context in ("and", "or", "not") or (context == "if" and place.arg_key == "this"):
        is_case_value = context == "if" and tree.is_in(place.parent, "case")  # CASE a WHEN b
        return "text" if is_case_value and place.parent.parent.this else "boolean"
    if context == "case" and place.arg_key == "this":
        cases = (branch.this for branch in place.parent.args["ifs"])
        return "number" if all(case.is_number for case in cases) else "text"
    outer = tree.outermost(node).parent
    if outer and (outer.key in _ARITHMETIC or _is_strict_number_cast(outer)):
        return "number"
    if any(
        other.key == "boolean" for other in (tree.siblings(place) if context == "is" else others)
    ):
        return "boolean"
    if context in ("is", "cast", "trycast") and not is_id(source, key):
        return "optional"
    if context not in tree.CHOICES and not (outer and outer.key in tree.COMPARISONS):
        return "text"
    texts = [other.name for other in others if other.is_string]
    if not texts and any(other.is_number or other.key in _ARITHMETIC for other in others):
        return "number"
    if texts and not (tree.is_ordered(node) and all(map(_QUOTED_NUMBER.fullmatch, texts))):
        return "text"
    compared = [other.meta["key"] for other in (node, *others) if other.key == "column"]
    return _use_together(source, compared, tree.is_ordered(node), bool(texts))


def _value_as(source: Opened, key: str, use: str) -> Column:
    if use == "typed":
        kind = source.types[key]
        # By way of text, a 32-bit 0.4 equals 0.4, and NaN is null and not the largest number.
        if kind == "float":
            return source.text(key).cast("double")
        return F.when(~F.isnan(key), F.col(key)) if kind == "double" else F.col(key)
    if use in ("text", "optional"):
        text = text_or_null(F.col(key))
        return text if use == "text" else F.when(~text.isin(*_NULL_WORDS), text)
    text = source.cell(key)
    if use == "boolean":
        value = F.when(text.isin(*_TRUE, "1.0"), True).when(text.isin(*_FALSE, "0.0"), False)
    else:
        value = _number(source, key)
    # A value that cannot be compared would fail the filter, and its row would vanish.
    stray = text.isNotNull() & value.isNull()
    strays, long, inexact = source.aggregate(
        count_if(stray),
        *(count_if(~value.cast("string").rlike(f"^[+-]?[0-9]{{1,{n}}}$")) for n in (18, 38)),
    )
    if strays:
        found = examples(source.examples(text, stray))
        raise source.error(
            key,
            f"is compared with a {use} in where, but holds {found}. "
            "Mend these values. If the column is text, compare with 'text'. To leave such rows "
            "out, use try_cast in where.",
        )
    kind = "double" if inexact else "decimal(38,0)" if long else "long"
    return value.cast(kind) if use == "number" else value


def _number(source: Opened, key: str) -> Column:
    text = F.lower(text_or_null(F.col(key).cast("string")))
    infinite = F.when(text.isin(*INFINITY), "Infinity").when(
        text.isin("-inf", "-infinity"), "-Infinity"
    )
    return F.coalesce(plain_number(source, key), infinite)


def _is_strict_number_cast(node: Any) -> bool:
    is_cast = node.key in ("cast", "trycast") and not node.sql("spark").startswith("TRY_")
    return is_cast and node.to.this in type(node.to).NUMERIC_TYPES


def _use_together(source: Opened, keys: list[str], is_ordered: bool, has_literal: bool) -> str:
    """Columns that are compared with each other are numbers if they can be."""
    has_id = any(is_id(source, key) for key in keys)
    if has_id and not is_ordered:
        return "text"
    counts = source.aggregate(
        *(count_if(source.cell(key).isNotNull() & _number(source, key).isNull()) for key in keys),
        *(count_if(source.cell(key).rlike("^0[0-9]")) for key in keys),
        *(F.count(source.cell(key)) for key in keys),
    )
    strays, padded, given = (sum(counts[n * len(keys) :][: len(keys)]) for n in range(3))
    if has_id or (has_literal and padded):
        return "text" if strays or padded else "number"
    # Text would put 10 before 9, so a few strays among numbers must stop the run.
    return "number" if not strays or (is_ordered and 2 * strays < given) else "optional"
