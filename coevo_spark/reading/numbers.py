"""Numbers in text columns. The decimal mark is chosen once, from all of a column's values."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.errors import examples
from coevo_spark.reading.sources import Opened

_SPACERS = "' \u00a0\u202f\u2019"
INFINITY = ("inf", "+inf", "infinity", "+infinity", "1.#inf", "∞")


def _spacers(mark: str) -> str:
    """What may stand between thousands, given the decimal mark."""
    return _SPACERS + ("," if mark == "." else ".")


def number_pattern(mark: str) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{_spacers(mark)}][0-9]{{3}})+"
    return f"^[+-]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[+-]?[0-9]{{1,2}})?$"


def plain_number(source: Opened, key: str) -> Column:
    """The column as text like -1234.5 or 1e-3, and null where it holds no number."""
    text = source.cell(key)
    mark = "." if source.types[key] != "string" else source.settings.decimal or _mark(source, key)
    plain = F.translate(text, mark + _spacers(mark), ".")
    return F.when(text.rlike("^[0-9]+$"), text).when(text.rlike(number_pattern(mark)), plain)


def _mark(source: Opened, key: str) -> str:
    text = source.cell(key)
    point, comma = (text.rlike(number_pattern(mark)) for mark in ".,")
    # 1.234 is taken with a point, except in files from places that would mean 1234 by it.
    unclear = point & comma & text.rlike("[.,]" if source.semicolons else ",")
    points, commas, unclears = source.aggregate(
        count_if(point & ~comma), count_if(comma & ~point), count_if(unclear)
    )
    if points and commas:
        found = [source.examples(text, only)[0] for only in (point & ~comma, comma & ~point)]
        raise source.error(
            key,
            f"has both decimal points and decimal commas ({examples(found)}). Write all "
            'with one mark. Set decimal = "." or decimal = "," only if the others are mistakes: '
            "they are then bad rows, or read as thousands.",
        )
    if unclears and (source.delimiters_differ or not (points or commas)):
        raise source.error(
            key,
            f"has numbers that can be read two ways ({examples(source.examples(text, unclear))}). "
            'Set decimal = "." or decimal = ",".'
            + " All files must use that mark."
            * source.several_files,
        )
    return "," if commas else "."
