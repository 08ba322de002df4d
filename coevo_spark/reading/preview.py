"""A first look at a file: its columns' names and a few of their values."""

import json
from dataclasses import dataclass
from itertools import islice

from coevo_spark.errors import CoevoError
from coevo_spark.reading.decoding import decoded, naming_source
from coevo_spark.reading.files import File
from coevo_spark.reading.formats import excel, typed
from coevo_spark.reading.formats.layout import guess_layout
from coevo_spark.reading.formats.streams import read_head
from coevo_spark.study import Source

_BLOCKS = 8
_VALUES = 1000


@dataclass(frozen=True)
class Preview:
    values: dict[str, list[str]]
    """Distinct ones from the first rows, by column; "" where a cell is empty."""
    has_header: bool


def preview(file: File) -> Preview:
    with naming_source(file):
        names, has_header = _names(file)
        if not has_header:
            names = [f"column{index + 1}" for index in range(len(names))]
        names = [name for name in names if name and names.count(name) == 1]
        if len(names) < 2:
            raise CoevoError("it has fewer than two columns, so it cannot hold links.")
        wanted = {f"_{index}": name for index, name in enumerate(names)}
        blocks = decoded(file, wanted, Source(columns=None if has_header else names))
        tables = list(islice(blocks, _BLOCKS))
    values = {}
    for key, name in wanted.items():
        cells = (cell for table in tables for cell in table[key].unique()[:_VALUES].to_pylist())
        values[name] = ["" if cell is None else str(cell).strip() for cell in cells]
    return Preview(values, has_header)


def _names(file: File) -> tuple[list[str], bool]:
    if file.format == "parquet":
        return [
            column.name
            for column in typed.open_parquet(file).schema_arrow
            if not column.type.num_fields
        ], True
    if file.format == "excel":
        header = excel.likeliest_table(excel.read_sheets(file))[0]
        return [excel.cell_text(cell) or "" for cell in header], True
    head = read_head(file, "utf-8")[0]
    if file.format == "text":
        layout = guess_layout(head)
        return layout.names, layout.has_header
    try:
        records = [
            json.loads(line) for line in head.split("\n")[:-1][:100] or [head] if line.strip()
        ]
        items = [item for record in records for item in record.items()]
        nested = {name for name, value in items if isinstance(value, list | dict)}
        return list({name: None for name, _ in items if name not in nested}), True
    except (ValueError, AttributeError):
        raise CoevoError("its lines are not JSON objects. Save it as JSON Lines.") from None
