"""A look at a file before there is a study: its tables, their columns, and their cells."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.errors import CoevoError
from coevo_spark.reading.decoding import column_names, decoded, naming_source
from coevo_spark.reading.files import File
from coevo_spark.reading.formats import excel, sqlite
from coevo_spark.reading.formats.layout import guess_layout, is_marked
from coevo_spark.reading.formats.names import LINE
from coevo_spark.reading.formats.streams import read_head
from coevo_spark.study import Source


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Of the columns with one value in each row."""
    is_in_file: bool = True
    remarks: str = ""
    """The comments at the top of a text file."""
    lists: list[str] = field(default_factory=list)
    """The columns with several values in a row, which can only be receivers."""
    receivers: str | None = None
    """One of those that is among `names` too. Each of its ids gets a row."""


def tables_in(file: File, source: Source) -> dict[str | None, Source]:
    """The keys that read each table, by its name if the file has several."""
    with naming_source(file):
        if file.format == "excel":
            sheets = excel.read_sheets(file).items()
            key, names = "sheet", [name for name, rows in sheets if len(rows) > 2 and rows[-1][1:]]
        elif file.format == "sqlite":
            tables = sqlite.table_names(file)
            key, names = "table", [name for name in tables if _has_rows(file, name)]
        else:
            return {None: source}
    keys = {name if names[1:] else None: source.model_copy(update={key: name}) for name in names}
    return keys or {None: source}


def header_of(file: File, source: Source) -> Header:
    with naming_source(file):
        first_row = column_names(file, source)
        names = [name for name in first_row if name and first_row.count(name) == 1]
        numbered = Header([f"column{index + 1}" for index in range(len(first_row))], False)
        if file.format == "text":
            head = read_head(file, source.encoding)[0]
            remarks = "\n".join(filter(is_marked, head[:4096].splitlines()))
            header = Header(names) if guess_layout(head).has_header else numbered
            header = replace(header, remarks=remarks)
        elif file.format == "excel":
            header = numbered if sum(name[0].isdigit() for name in names) >= 2 else Header(names)
        else:
            flat = _flat(file, names, source)
            header = Header(flat, lists=[name for name in names if name not in flat])
        if header.is_in_file:
            folders = [name for name in file.partitions if name not in header.names]
            header = replace(header, names=header.names + folders)
        if len(header.names) + len(header.lists) < 2 or not header.names:
            raise CoevoError("it has fewer than two columns, so it cannot hold links.")
    return header


def blocks_of(file: File, header: Header, source: Source) -> Iterator[pa.Table]:
    """Without the lines that do not split into the columns."""
    wanted = _wanted(header.names, header.receivers)
    source = source.model_copy(update={"columns": None if header.is_in_file else header.names})
    with naming_source(file):
        for block in decoded(file, wanted, source):
            if LINE in block.column_names and block[LINE].null_count < len(block):
                block = block.filter(pc.is_null(block[LINE]))
            yield pa.table({name: block[key] for key, name in wanted.items()})


def _has_rows(file: File, table: str) -> bool:
    source = Source(table=table)
    names = column_names(file, source)
    return len(names) > 1 and any(decoded(file, _wanted(names[:1], None), source))


def _flat(file: File, names: list[str], source: Source) -> list[str]:
    """Those that can be read together. Only a decoder knows which ones it takes for lists."""
    try:
        next(decoded(file, _wanted(names, None), source), None)
    except CoevoError:
        halves = (names[:half], names[half:]) if (half := len(names) // 2) else ()
        return [name for own in halves for name in _flat(file, own, source)]
    return names


def _wanted(names: list[str], receivers: str | None) -> dict[str, str]:
    # Under these keys a record may lack a column, and a space may part the last from its clock.
    keys = [*(f"until_{index}" for index in range(len(names) - 1)), "until"]
    return {
        "dst" if name == receivers else key: name for key, name in zip(keys, names, strict=False)
    }
