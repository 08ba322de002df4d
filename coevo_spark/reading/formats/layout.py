"""Finds the header and the delimiter of a text file from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.formats.names import Wanted, holds_all, plain, positions

DELIMITERS = (",", "\t", ";", "|", " ")
COMMENT_MARKS = ("#", "%")
# %C3 starts an id that is taken from a URL.
MARKED = "^(#|%([^0-9A-F]|.[^0-9A-F]|.?$))"
_LINES_SEARCHED = 200
_LINES_COMPARED = 20


@dataclass(frozen=True)
class Layout:
    delimiter: str
    """A space stands for any run of spaces and tabs."""
    names: list[str]
    skip: int
    """The characters before the first row."""
    has_header: bool = True
    quote: str = '"'

    def split(self, line: str) -> list[str]:
        if self.delimiter == " ":
            line = line.replace("\t", " ").strip()
        reader = csv.reader(
            [line], delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True
        )
        try:
            return next(reader, [])
        except csv.Error:
            return [line]


def find_layout(
    head: str, wanted: Wanted, delimiter: str | None, columns: list[str] | None
) -> Layout:
    """`head` is the start of the file. Whatever stands above the header is passed over."""
    lines = _lines(head)
    delimiters = _delimiters(lines, delimiter)
    if columns:
        return _without_header(lines, delimiters, columns)
    found = [
        (_fit(layout, lines[index + 1 :]), not is_marked(line), layout)
        for index, line, layout in _candidates(lines, delimiters)
        if holds_all(layout.names, wanted)
    ]
    if not found:
        names = guess_layout(head, delimiter).names
        key = "header" if "attributes_0" in wanted else "columns"
        advice = f" If the file has no header, list its columns' names in the key {key}."
        # With names for its columns, a file's own header would be read as a row.
        has_header = {*map(plain, names)} & {*map(plain, wanted.values())}
        positions(names, wanted, "" if has_header else advice)
        raise CoevoError(f"its header was not found.{advice}")
    layout = max(found, key=lambda item: item[:2])[2]
    _refuse_rows_above(layout, lines, wanted)
    return layout


def guess_layout(head: str, delimiter: str | None = None) -> Layout:
    """The likeliest header, or first row, when no column's name is known."""
    lines = _lines(head)

    def likelihood(index: int, line: str, layout: Layout) -> tuple[bool, bool, bool]:
        filled = sum(map(bool, layout.names))
        is_table = filled >= max(2, len(layout.names) - 1) and _fit(layout, lines[index + 1 :])
        has_colon = any(name.endswith(":") for name in layout.names)
        is_prose = is_marked(line) and (has_colon or line.startswith("%"))
        return is_table and not is_prose, layout.delimiter != " ", filled > 1

    candidates = _candidates(lines, _delimiters(lines, delimiter))
    best = max(candidates, key=lambda item: likelihood(*item), default=None)
    if best is None:
        return Layout(",", [], 0, False)
    index, _, layout = best
    below = {cell for row in _rows(lines[index + 1 :]) for cell in layout.split(row) if cell}
    is_data = any(
        re.fullmatch(r"[0-9][0-9.,:/ TZ+-]*", name) or name in below for name in layout.names
    )
    return replace(layout, has_header=not is_data)


def _lines(head: str) -> list[tuple[str, int]]:
    """The first lines that hold something, each with the offset of its end."""
    matches = re.finditer(r"([^\r\n]+)(?:\r\n?|\n)?", head)
    filled = ((match[1], match.end()) for match in matches if match[1].strip(" \t,;\x1a"))
    return list(islice(filled, _LINES_SEARCHED))


def _delimiters(lines: list[tuple[str, int]], given: str | None) -> tuple[str, ...]:
    rows = _rows(lines)
    # KONECT's lists of numbers mix tabs and spaces.
    are_numbers = all(re.fullmatch(r"[0-9.\s]+", row.replace("-", "")) for row in rows)
    is_spaced = are_numbers and any(re.search("[0-9] +[0-9]", row) for row in rows)
    return (given,) if given else (" ",) if is_spaced else DELIMITERS


def _refuse_rows_above(layout: Layout, lines: list[tuple[str, int]], wanted: Wanted) -> None:
    """Sorting a file moves its header down, and the rows above it must not pass for a title."""
    places = positions(layout.names, wanted).values()
    shapes = {}
    for line, end in lines:
        cells = layout.split(line)
        if end != layout.skip and not is_marked(line) and len(cells) == len(layout.names):
            shapes[line, end] = tuple(
                re.sub(r"\w+", _shape, cells[index].strip()) for index in places
            )
    counts = Counter(shapes.values())
    for (line, end), shape in shapes.items():
        if end < layout.skip and all(shape) and "1" in "".join(shape) and counts[shape] > 1:
            raise CoevoError(
                f"it has rows above its header, such as {examples([line])}. "
                "Move the header to the top."
            )


def _shape(word: re.Match[str]) -> str:
    return "1" if re.search("[0-9]", word[0]) else "a"


def _candidates(
    lines: list[tuple[str, int]], delimiters: tuple[str, ...]
) -> list[tuple[int, str, Layout]]:
    candidates = []
    for index, (line, end) in enumerate(lines):
        text = re.sub("^[#%]+ +", "", line)
        for delimiter in delimiters:
            layout = Layout(delimiter, [], end, quote=_quote(text, delimiter))
            if delimiter in text or index == 0 or (delimiter == " " and "\t" in text):
                names = [name.strip() for name in layout.split(text)]
                if index == 0 and _has_row_names(layout, len(names), lines[1:]):
                    names.insert(0, "")
                candidates.append((index, line, replace(layout, names=names)))
    return candidates


def _has_row_names(layout: Layout, width: int, following: list[tuple[str, int]]) -> bool:
    """R's write.table numbers the rows, and leaves that column out of the header."""
    rows = _rows(following)
    if not rows or not all(re.match('"[0-9]+"', row) for row in rows):
        return False
    fields = [_without_clocks(layout, row) for row in rows]
    is_wider = all(len(cells) == width + 1 and cells[-1] for cells in fields)
    return is_wider and len({cells[0] for cells in fields}) == len(rows)


def _quote(line: str, delimiter: str) -> str:
    return "'" if line.startswith("'") and f"'{delimiter}" in line and delimiter != "'" else '"'


def _rows(lines: list[tuple[str, int]]) -> list[str]:
    return list(islice((line for line, _ in lines if not is_marked(line)), _LINES_COMPARED))


def _fit(layout: Layout, following: list[tuple[str, int]]) -> bool:
    """Whether most of the following lines have as many fields."""
    rows = _rows(following)
    widths = ((len(layout.split(row)), len(_without_clocks(layout, row))) for row in rows)
    return 2 * sum(len(layout.names) in counts for counts in widths) >= len(rows)


def _without_clocks(layout: Layout, row: str) -> list[str]:
    """Spaces part a time of day from its date, though they are one field."""
    fields = layout.split(row)
    return [field for field in fields if layout.delimiter != " " or not re.match("[0-9]+:", field)]


def is_marked(line: str) -> bool:
    return bool(re.match(MARKED, line.lstrip()))


def _without_header(
    lines: list[tuple[str, int]], delimiters: tuple[str, ...], columns: list[str]
) -> Layout:
    rows = _rows(lines)
    first = rows[0] if rows else ""
    layouts = [Layout(mark, columns, 0, False, _quote(first, mark)) for mark in delimiters]

    def widths(layout: Layout) -> Counter[int]:
        return Counter(len(layout.split(row)) for row in rows)

    # Spaces also occur inside values, so they count only where no other delimiter does.
    layout = max(
        layouts, key=lambda tried: (2 * widths(tried)[1] < len(rows), tried.delimiter != " ")
    )
    fitting = max(layouts, key=lambda tried: widths(tried)[len(columns)])
    if widths(fitting)[len(columns)] and fitting.delimiter != " ":
        layout = fitting
    if rows and layout.delimiter != " " and min(widths(layout)) > len(columns):
        extra = layout.split(first)[len(columns) :]
        if any(extra):
            raise CoevoError(
                f"the key columns lists {len(columns)} names, but its lines have more fields, "
                f"such as {examples(rows, 1)}. Name them all."
            )
    skip = 0
    for line, end in lines:
        is_header = [*map(plain, layout.split(line))] == [*map(plain, columns)]
        if not (is_header or re.match(r"\s*[#%]([\s#%]|$)", line)):
            break
        skip = end
    return replace(layout, skip=skip)
