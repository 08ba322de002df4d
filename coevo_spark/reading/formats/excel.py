"""Excel and OpenDocument workbooks. Cells become the text that a clean CSV file would hold."""

import io
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

import pyarrow as pa

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.names import LINE, TEXT_KEYS, Wanted, holds_all, positions
from coevo_spark.reading.formats.summary_lines import with_summaries_marked
from coevo_spark.reading.ids import value_text
from coevo_spark.study import Source

Sheet = list[list[Any]]

_ROWS_SEARCHED = 200
# Spreadsheets keep 15 digits of a number and put zeros for the rest.
_EXACT_BELOW = 1e15


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    sheets = read_sheets(file, source.sheet)
    if names := source.given_names():
        sheets = {name: [names, *rows] for name, rows in sheets.items()}
    tables = {name: table for name, rows in sheets.items() if (table := _from_header(rows, wanted))}
    if len(tables) > 1:
        raise CoevoError(f"the sheets {examples(tables, 10)} all fit. Name one in the key sheet.")
    header, *rows = next(iter(tables.values()), None) or likeliest_table(sheets)
    places = positions([cell_text(cell) or "" for cell in header], wanted)
    rows = [row for row in rows if row != header]
    columns = {}
    for key, index in places.items():
        cells = [row[index] if index < len(row) else "" for row in rows]
        if dates := [cell for cell in cells if key in TEXT_KEYS and isinstance(cell, date | time)]:
            raise CoevoError(
                f"the spreadsheet has turned ids in {wanted[key]!r} into dates "
                f"({examples(dates)}). Export them again, with the column formatted as text."
            )
        columns[key] = pa.array(map(cell_text, cells), pa.string())
    table = pa.table(columns | {LINE: pa.nulls(len(rows), pa.string())})
    first = pa.array([cell_text(row[0]) for row in rows], pa.string())
    yield with_summaries_marked(table, first, places)


def column_names(file: File, source: Source) -> list[str]:
    return [cell_text(cell) or "" for cell in likeliest_table(read_sheets(file, source.sheet))[0]]


def read_sheets(file: File, only: str | None = None) -> dict[str, Sheet]:
    """The rows that hold something, by sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.open() as stream:
            book = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        if only and only not in book.sheet_names:
            raise CoevoError(f"it has no sheet {only!r}, only {examples(book.sheet_names, 10)}.")
        cells = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in ([only] if only else book.sheet_names)
        }
    except CalamineError as error:
        raise CoevoError(f"it is not a readable workbook ({error}).") from None
    return {
        name: [row for row in rows if any(str(cell).strip() for cell in row)]
        for name, rows in cells.items()
    }


def likeliest_table(sheets: dict[str, Sheet]) -> Sheet:
    """The longest sheet, from its first full row on."""
    rows = max(sheets.values(), key=len, default=[]) or [[]]
    filled = [sum(cell != "" for cell in row) for row in rows[:_ROWS_SEARCHED]]
    first = filled.index(max(filled))
    # pandas leaves the cell above its index empty.
    is_below_header = (
        first and rows[first - 1][0] == "" and filled[first - 1] == max(filled) - 1 > 1
    )
    return rows[first - bool(is_below_header) :]


def cell_text(cell: Any) -> str | None:
    if isinstance(cell, int | float) and abs(cell) >= _EXACT_BELOW:
        return f"{cell:.14E}"
    if isinstance(cell, datetime):
        # A cell holds a fraction of a day, which can fall a microsecond short of the second.
        return (cell + timedelta(microseconds=500)).isoformat(timespec="milliseconds")
    return value_text(cell) or None


def _from_header(rows: Sheet, wanted: Wanted) -> Sheet | None:
    for index, row in enumerate(rows[:_ROWS_SEARCHED]):
        if holds_all([cell_text(cell) or "" for cell in row], wanted):
            return rows[index:]
    return None
