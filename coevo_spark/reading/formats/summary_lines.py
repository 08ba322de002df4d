"""What the summary lines look like that spreadsheets and database clients add to a table."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.reading.formats.names import LINE

# The patterns are for lower case, and mean the same to Python, Sail and Java.
WORD = (
    "(?:(?:sub-?|sous-)?tota(?:ls?|le|les|al|ux|lt)|sums?|summe|summa|suma|somme|somma|soma"
    "|gesamt(?:summe|ergebnis|anzahl)?|zwischensumme|insgesamt|ergebnis|anzahl|eindtotaal"
    "|count|rows?|row\\(s\\)|records?|entries|lines|zeilen|lignes|filas|average|mean|mittelwert"
    "|totaal|összesen|σύνολο|ukupno|razem|celkem|toplam|yhteensä|итого|всего|合计|总计|合計|総計|總計|합계)"
)
_FILLER = (
    "(?:grand|overall|all|number|no|of|in|set|selected|affected|returned|general|général|geral"
    "|links|edges|ties|members|result)"
)
_NO_LETTERS = "[ -@\\[-`{-~\u00a0]*"
SUMMARY = (
    f"^(?:{_NO_LETTERS}[ (*])?(?:{_FILLER}[ .]+)*{WORD}"
    f"(?: {_NO_LETTERS}(?:{WORD}|{_FILLER})|:)*(?:[ :.=)*]{_NO_LETTERS})?$"
    "|^.+ (?:total|ergebnis) [0-9][0-9.,]*$"  # a spreadsheet's subtotal for one id
)
"""Such words, with nothing but numbers and signs around them."""
AMOUNT = "^ *-?[0-9]{0,8}(?:[.,][0-9]+)? *$|^[0-9]{1,3}(?:[,. ][0-9]{3})+$"
"""A count or nothing, where a link would have its time."""

SUMMARY_REASON = "it is a summary line"
SUMMARY_MARK = "\x1e"
"""Starts a LINE that is a summary."""

_LAST_ROWS = 3
_FEWEST_ROWS = 10  # a smaller count may be an id by chance


def with_summaries_marked(table: pa.Table, first: Any, places: Mapping[str, int]) -> pa.Table:
    """Hands on as LINE the summaries among the last rows that would pass for links later: those
    whose label is in a first column that is not read, or is none of the known words."""
    for row in range(max(0, len(table) - _LAST_ROWS), len(table)):
        label = first[row].as_py() or ""
        is_known = bool(re.match(SUMMARY, label.lower()))
        if 0 in places.values():
            is_summary = not is_known and _counts_the_rows_above(table, row, label)
        else:
            is_summary = is_known
        if not is_summary or pc.sum(pc.equal(first, label)).as_py() > 1:
            continue
        cells = [table[key][row].as_py() or "" for key in places if not key.startswith("where")]
        cells = [cell for cell in cells if cell != label]
        if all(re.match(AMOUNT, cell) for cell in cells):
            lines = table[LINE].to_pylist()
            lines[row] = SUMMARY_MARK + " ".join([label, *cells]).strip()
            column = pa.array(lines, pa.string())
            table = table.set_column(table.column_names.index(LINE), LINE, column)
    return table


def _counts_the_rows_above(table: pa.Table, row: int, label: str) -> bool:
    """Whether `dst` is that count, in the only row that has a number there or that has no time."""
    if row < _FEWEST_ROWS or "dst" not in table.column_names or re.match(AMOUNT, label):
        return False
    if (table["dst"][row].as_py() or "").strip() != str(row):
        return False
    above = table.slice(0, row)
    has_no_time = "time" in table.column_names and not table["time"][row].as_py()
    if has_no_time and all(above["time"].to_pylist()):
        return True
    return not pc.any(pc.utf8_is_digit(above["dst"])).as_py()
