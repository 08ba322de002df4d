"""Cells of text that list several receivers."""

import json
from itertools import compress
from typing import TYPE_CHECKING

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import examples
from coevo_spark.reading.cells import trimmed
from coevo_spark.reading.ids import SPACES

if TYPE_CHECKING:
    from coevo_spark.reading.id_columns import IdColumn

_ASIAN = "\uff1b\uff0c\u3001"  # the wide semicolon and comma, and the ideographic comma
# The later ones are also found inside ids, and inside lists with an earlier one.
_CLEAR_SEPARATORS = (";", "|", "\n", "\t", *_ASIAN, ",")
_SEPARATORS = (*_CLEAR_SEPARATORS, "/", "+", "&", " and ", " ")
MAY_BE_LIST = rf"[;|\n\t,/+& {_ASIAN}]|^[\[{{].*[\]}}]$"
# As Python, JSON, R and PostgreSQL write lists. [deleted] and {6B29FC40-CA47} are ids.
_BRACKETED = (
    r"""^[\[{](?:|[0-9]+|["'].*|.*[,;|].*|[0-9 ]+)[\]}]$"""
    r"""|^c?\((?:["'].*["'],?|[0-9]+,[0-9, ]*)\)$"""
)
_REMEDIES = {
    "dst": "Set",
    "src": "Only dst can hold lists, so give each sender its own row. "
    "Only if direction does not matter, swap src and dst and set",
}
_BREAK = "\x1f"
_ADDRESS = r"^[^@ ,;|/]+@[^@ ,;|/]+[.][a-z]+$|^@[a-z0-9_]+$"


def split_receivers(frame: DataFrame, separator: str) -> DataFrame:
    """A row for each id that `dst` lists."""
    cell = F.col("dst")
    frame = frame.where(
        ~F.coalesce(trimmed(cell).isin("[]", "{}", "()", "character(0)"), F.lit(False))
    )
    return _with_items(frame, cell, separator, "dst")


def refuse_lists(columns: list["IdColumn"], cells: DataFrame) -> None:
    """`cells` has each distinct `cell`, and as `id_column` an index into `columns`."""
    texts = cells.select("id_column", F.lower(trimmed(F.col("cell"))).alias("text"), "cell")
    flags = F.array(*(F.max(_is_list(F.col("text"), mark)) for mark in _SEPARATORS))
    present = columns[0].source.engine.collect(texts.groupBy("id_column").agg(flags))
    for number, found in sorted(map(tuple, present)):
        column, source = columns[number], columns[number].source
        if column.kind != "string" or getattr(source.settings, "split", False) is not None:
            continue
        marks = _SEPARATORS if column.key == "dst" else _CLEAR_SEPARATORS
        for separator in compress(marks, found):
            if lists := _lists(columns, number, texts, separator):
                shown = json.dumps(separator, ensure_ascii=False)
                raise source.error(
                    column.key,
                    f"has cells that list other ids ({examples(lists)}). "
                    f"{_REMEDIES[column.key]} split = {shown} "
                    "for a link to each of them, or split = false if each cell is one id.",
                )


def _lists(columns: list["IdColumn"], number: int, texts: DataFrame, separator: str) -> list[str]:
    """Examples, if most cells with the separator are made of ids and are none themselves."""
    engine, text = columns[number].source.engine, F.col("text")
    is_marked = _is_list(text, separator)
    key = columns[number].key
    others = [index for index, column in enumerate(columns) if column.key != key]
    # 1,234 is no list where another column has 1234.
    whole = F.when(text.rlike("^[0-9]{1,3}(?:[, ][0-9]{3})+$"), F.translate(text, ", ", ""))
    texts = texts.withColumn("whole", F.coalesce(whole, text))
    elsewhere = texts.where(F.col("id_column").isin(*others)).select("whole").distinct()
    marked = texts.where((F.col("id_column") == number) & is_marked).join(
        elsewhere.withColumn("is_id", F.lit(True)), "whole", "left"
    )
    items = _with_items(marked, text, separator, "item")
    known = texts.where(~is_marked).select(text.alias("item")).distinct()
    items = known.withColumn("is_known", F.lit(True)).join(items, "item", "right")
    is_known = F.col("is_known").isNotNull() | F.col("item").rlike(_ADDRESS)
    counted = items.groupBy("cell").agg(
        F.count("*").alias("items"), count_if(is_known & F.col("is_id").isNull()).alias("known")
    )
    is_list = F.expr("known = items OR (known >= 2 AND 2 * known >= items)")
    example = F.when(is_list, F.col("cell"))
    cells, lists, *sample = engine.collect(
        counted.agg(F.count("*"), count_if(is_list), F.min(example), F.max(example))
    )[0]
    if not lists:
        return []
    # The ids at the other end show whether the separator is usual inside an id.
    is_opposite = (F.col("id_column") == number + (1 if key == "src" else -1)) & is_marked
    usual = engine.collect(texts.agg(count_if(is_opposite)))[0][0]
    is_common = 2 * lists > cells + usual or (not usual and lists >= 10 and 10 * lists > cells)
    return sorted(set(sample)) if is_common else []


def _is_list(text: Column, separator: str) -> Column:
    return text.contains(separator) | (text.rlike(_BRACKETED) & F.lit(separator == ","))


def _with_items(frame: DataFrame, cell: Column, separator: str, name: str) -> DataFrame:
    """A row for each of the cell's items, in the column `name`."""
    mark = "".join(char if char.isalnum() else rf"\x{{{ord(char):x}}}" for char in separator)
    gap = f"[{SPACES}]*(?:{mark}[{SPACES}]*)+"
    text = trimmed(cell)
    inside = F.when(text.rlike(_BRACKETED), F.regexp_replace(text, "^c?. *| *.$", "")).otherwise(
        text
    )
    frame = frame.withColumn(name, inside)
    text = F.col(name)
    # A separator between quotes is part of an id. Apostrophes are quotes only around an item.
    item = f"""((?:'[^']*')?(?:"[^"]*"|(?s:.))*?){gap}"""
    parted = F.when(
        text.rlike("^'|\""), F.regexp_replace(F.concat(text, F.lit(separator)), item, f"$1{_BREAK}")
    ).otherwise(F.regexp_replace(text, gap, _BREAK))
    frame = frame.withColumn(name, F.explode_outer(F.split(F.btrim(parted, F.lit(_BREAK)), _BREAK)))
    return frame.withColumn(name, F.regexp_replace(text, """^"([^"]*)"$|^'([^']*)'$""", "$1$2"))
