"""Summary tables as CSV for spreadsheets."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^([\s\p{Z}]*[=+\-@]|[\t\r])"
_SIGNED_NUMBER = r"^[+-][0-9]+$"
_NEEDS_QUOTES = re.compile('[,"\r\n]')
_ROWS_AT_ONCE = 100_000


def as_csv(table: pa.Table, keys: list[str]) -> bytes:
    table = table.sort_by([(key, "ascending") for key in keys])
    parts = [",".join(table.column_names).encode()]
    for batch in table.to_batches(_ROWS_AT_ONCE):
        lines = pc.binary_join_element_wise(*map(_cells, batch.columns), ",")
        parts += lines.cast(pa.binary()).to_pylist()
    return b"\r\n".join([*parts, b""])


def never_a_formula(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """An id such as -1005 does no harm, and must still match the user's other files."""
    distinct = pc.unique(texts)
    risky = distinct.filter(pc.match_substring_regex(distinct, _FORMULA))
    risky = risky.filter(pc.invert(pc.match_substring_regex(risky, _SIGNED_NUMBER)))
    if not len(risky):
        return texts
    return pc.if_else(pc.is_in(texts, risky), pc.binary_join_element_wise("'", texts, ""), texts)


def _cells(column: pa.Array) -> pa.Array:
    """Each distinct value is formatted once."""
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column.cast(pa.string()).fill_null("")
    if pa.types.is_string(column.type):
        column = never_a_formula(column)
    encoded = column.dictionary_encode()
    values = encoded.dictionary.to_pylist()
    texts = map(_fraction if pa.types.is_floating(column.type) else _text, values)
    return pa.array(texts, pa.string(), size=len(values)).take(encoded.indices).fill_null("")


def _fraction(value: float) -> str:
    # The last digits depend on the order of summing, which would make equal runs differ.
    text = f"{value + 0.0:.12g}"
    return text if "." in text and "+" not in text else repr(float(text))


def _text(value: object) -> str:
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
