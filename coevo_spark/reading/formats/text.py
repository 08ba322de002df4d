"""Delimited text: CSV, TSV and space-separated edge lists. Every column stays text."""

import codecs
import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.layout import (
    COMMENT_MARKS,
    MARKED,
    Layout,
    find_layout,
    guess_layout,
    is_marked,
)
from coevo_spark.reading.formats.names import LINE, Wanted, plain, positions
from coevo_spark.reading.formats.streams import long_line, open_rows, read_head
from coevo_spark.reading.formats.summary_lines import with_summaries_marked
from coevo_spark.study import Source
from coevo_spark.study.limits import MAX_LINE_BYTES

_COMMENT = r"^\s*[#%](\s|[#%]|$)"
# A quote after a space, or Excel's ="007", is not a CSV quote, yet it is no part of the value.
_WRAPPED = r'^(?: +|=)"(.*)" *$'


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    head, mark = read_head(file, source.encoding)
    if not head.strip():
        return
    layout = find_layout(head, wanted, source.delimiter, source.given_names())
    places = positions(layout.names, wanted)
    is_wrapped = bool(re.search(f'(^|{re.escape(layout.delimiter)})( +|=)"', head[:65536], re.M))
    notes = {"delimiter": layout.delimiter}
    with open_rows(file, source.encoding, mark + len(head[: layout.skip].encode())) as stream:
        blocks = _blocks(stream, layout, places, file) if head[layout.skip :].strip() else ()
        for fields, lines in blocks:
            columns = {key: fields[index] for key, index in places.items()}
            if is_wrapped:
                columns = {
                    key: pc.replace_substring_regex(column, _WRAPPED, r"\1")
                    for key, column in columns.items()
                }
            table = pa.table(columns | {LINE: lines}, metadata=notes)
            table = with_summaries_marked(table, fields[0], places)
            yield _data_rows(table, fields, layout, places)


def column_names(file: File, source: Source) -> list[str]:
    return guess_layout(read_head(file, source.encoding)[0], source.delimiter).names


def _blocks(
    stream: Any, layout: Layout, places: dict[str, int], file: File
) -> Iterator[tuple[list[Any], Any]]:
    """Blocks of rows as their fields, and the lines of those that could not be split."""
    ragged: list[str] = []

    def set_aside(row: Any) -> str:
        ragged.append(row.text)
        return "skip"

    def mended() -> Iterator[tuple[list[Any], Any]]:
        if lines := ragged[:]:
            del ragged[: len(lines)]  # Arrow may be adding more
            _refuse_swallowed_rows(pa.array(lines), layout, file)
            yield _mended(lines, layout, places)

    names = [str(index) for index in range(len(layout.names))]
    options = (
        csv.ReadOptions(column_names=names, block_size=4 * MAX_LINE_BYTES, use_threads=False),
        csv.ParseOptions(
            delimiter=layout.delimiter,
            quote_char=layout.quote,
            newlines_in_values=True,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    checked = _Checked(stream, layout.delimiter == " ", bool(file.range))
    try:
        for batch in csv.open_csv(checked, *options):
            for column in batch.columns:
                _refuse_swallowed_rows(column, layout, file)
            yield batch.columns, pa.nulls(len(batch), pa.string())
            yield from mended()
    except pa.ArrowInvalid as error:
        raise (long_line() if "straddl" in str(error) else error) from None
    yield from mended()


class _Checked:
    """Passes bytes on once they have proved to be UTF-8, so that no bad byte goes unnoticed."""

    closed = False

    def __init__(self, stream: Any, tabs_are_spaces: bool, is_range: bool) -> None:
        self._stream, self._tabs_are_spaces = stream, tabs_are_spaces
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        # A quote that is open at the end of a range takes in these line ends, and so shows.
        self._end = b"\n\n" * is_range

    def read(self, size: int) -> bytes:
        block: bytes = self._stream.read(size - len(self._end))
        if len(block) + len(self._end) < size:
            block, self._end = block + self._end, b""
        if not block.isascii() or self._decoder.getstate()[0]:
            self._decoder.decode(block, final=not block)
        return block.replace(b"\t", b" ") if self._tabs_are_spaces else block

    def close(self) -> None:
        self.closed = True


def _mended(lines: list[str], layout: Layout, places: dict[str, int]) -> tuple[list[Any], Any]:
    """Lines with too few fields are filled up; those with too many are handed on as lines."""
    width = len(layout.names)
    last_is_time = width - 1 in (places.get("time"), places.get("until"))
    rows = []
    for line in lines:
        fields = layout.split(line.strip("\x1a"))
        if is_marked(line) if _is_edge_list(layout) else re.match(_COMMENT, line):
            continue
        if (
            layout.delimiter == " "
            and last_is_time
            and len(fields) > width
            and ":" in fields[width]
        ):
            fields[width - 1 :] = [" ".join(fields[width - 1 :])]
        if any(field.strip() for field in fields[width:]):
            rows.append([*[None] * width, line])
        else:
            rows.append([*(field or None for field in (fields + [""] * width)[:width]), None])
    columns = [pa.array([row[index] for row in rows], pa.string()) for index in range(width + 1)]
    return columns[:-1], columns[-1]


def _is_edge_list(layout: Layout) -> bool:
    return layout.delimiter == " " or not layout.has_header


def _data_rows(table: pa.Table, fields: list[Any], layout: Layout, places: dict[str, int]) -> Any:
    """Drops empty rows, comments, and the header's repeats in files that were joined."""
    ends = [(fields[index], layout.names[index]) for index in list(places.values())[:2]]
    other = pa.repeat(False, len(table))
    if len(table) and all(plain(name) and _holds_byte(field, name[-1]) for field, name in ends):
        repeats = (pc.equal(pc.utf8_trim(field, "\ufeff# "), name) for field, name in ends)
        other = pc.fill_null(reduce(pc.and_, repeats), False)
    if all(field.null_count or _holds_byte(field, " ") for field in fields):
        blank = (pc.fill_null(pc.utf8_is_space(field), True) for field in fields)
        other = pc.or_(other, reduce(pc.and_, blank, pc.is_null(table[LINE])))
    if _is_edge_list(layout) and any(_holds_byte(fields[0], mark) for mark in COMMENT_MARKS):
        other = pc.or_(other, pc.fill_null(pc.match_substring_regex(fields[0], _COMMENT), False))
        # "#7 8 100" is a row that was commented out, or a link from the node "#7".
        unclear = pc.fill_null(pc.match_substring_regex(fields[0], MARKED), False)
        text = pc.binary_join_element_wise(*fields, layout.delimiter, null_handling="replace")
        table = table.set_column(len(places), LINE, pc.if_else(unclear, text, table[LINE]))
    return table.filter(pc.invert(other)) if pc.any(other).as_py() else table


def _holds_byte(field: pa.Array, character: str) -> bool:
    """A quick look at a column's raw bytes, which spares most blocks a slower search."""
    data = field.buffers()[2]
    return data is not None and bool((np.frombuffer(data, np.uint8) == character.encode()[0]).any())


def _refuse_swallowed_rows(field: pa.Array, layout: Layout, file: File) -> None:
    """A quote that is never closed turns the rows after it into one value."""
    if not (_holds_byte(field, "\n") or _holds_byte(field, "\r")):
        return
    if file.range:
        raise CoevoError("a quote may go on in the next range.")
    for value in field.filter(pc.match_substring_regex(field, "[\r\n]")).to_pylist():
        later = [line for line in value.splitlines()[1:] if line]
        rows = sum(len(layout.split(line)) == len(layout.names) for line in later)
        if later and (rows > max(1, len(later) // 2) or (rows and value[-1] in "\r\n")):
            raise CoevoError(
                f"a quote is opened and not closed, at {examples([value])}. Close or remove it."
            )
