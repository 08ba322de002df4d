"""A table as an Excel workbook, in which text stays text."""

import math
import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from coevo_spark.errors import CoevoError, examples

MOST_ROWS = 2**20 - 1  # below the header
_MOST_CHARACTERS = 2**15 - 1
_EXACT_BELOW = 10**15
_FIRST_DATE = datetime(1900, 3, 1)  # before it, spreadsheets disagree or show no date


def write_xlsx(file: Path, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
    with tempfile.TemporaryDirectory(prefix="coevo-") as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet, row = _Sheet(book, schema), 0
        for batch in batches:
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                sheet.write_row(row := row + 1, values)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


class _Sheet:
    def __init__(self, book: Workbook, schema: pa.Schema) -> None:
        self._sheet = book.add_worksheet()
        self._text = book.add_format({"num_format": "@"})
        self._date = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        self._sheet.freeze_panes(1, 0)
        for column, field in enumerate(schema):
            least = 18 if field.type in (pa.string(), pa.timestamp("us")) else 10
            self._sheet.set_column(column, column, max(least, len(field.name) + 2))
        self._sheet.write_row(0, 0, schema.names, book.add_format({"bold": True}))

    def write_row(self, row: int, values: Iterable[Any]) -> None:
        for column, value in enumerate(values):
            kind = type(value)
            if kind is bool:
                self._sheet.write_boolean(row, column, value)
            elif (kind is int and abs(value) < _EXACT_BELOW) or (
                kind is float and math.isfinite(value)
            ):
                self._sheet.write_number(row, column, value)
            elif kind is datetime and value >= _FIRST_DATE:
                self._sheet.write_datetime(row, column, value, self._date)
            elif value is not None:
                self._write_text(row, column, str(value))

    def _write_text(self, row: int, column: int, text: str) -> None:
        if len(text) > _MOST_CHARACTERS:
            raise CoevoError(
                f"A cell of Excel holds {_MOST_CHARACTERS:,} characters, and {examples([text])} "
                f"has {len(text):,}. Export to .csv or .parquet."
            )
        if text.startswith("<r>"):
            # The library would take this for its own markup, but escapes it in pieces.
            self._sheet.write_rich_string(row, column, *text[:2], text[2:], self._text)
        else:
            self._sheet.write_string(row, column, text, self._text)
