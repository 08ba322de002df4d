"""JSON Lines. Numbers keep their digits, as in a text file."""

import io
import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from coevo_spark.errors import CoevoError
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.names import LINE, Wanted, plain, positions
from coevo_spark.reading.formats.streams import long_line, open_utf8, read_head
from coevo_spark.reading.ids import flattened, holds_lists
from coevo_spark.study import Source
from coevo_spark.study.limits import MAX_LINE_BYTES

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_BLOCK_CHARACTERS = 1 << 22


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    if read_head(file, source.encoding)[0].lstrip().startswith("["):
        raise CoevoError("it holds one JSON array. Save it as JSON Lines: one object a line.")
    seen: dict[str, None] = {}
    with io.TextIOWrapper(open_utf8(file, source.encoding), "utf-8-sig") as stream:
        while block := stream.readlines(_BLOCK_CHARACTERS):
            if max(map(len, block)) > MAX_LINE_BYTES:
                raise long_line()
            lines = [line for line in block if not line.isspace()]
            records = _records(lines)
            names = dict.fromkeys(chain.from_iterable(filter(None, records)))
            seen |= names
            yield _table(lines, records, {key: _key(name, names) for key, name in wanted.items()})
    if seen:
        positions(list(seen), {key: name for key, name in wanted.items() if not may_lack(key)})


def column_names(file: File, source: Source) -> list[str]:
    records = _records(read_head(file, source.encoding)[0].split("\n"))
    return list(dict.fromkeys(chain.from_iterable(filter(None, records))))


def may_lack(key: str) -> bool:
    """A record leaves out what it has no value for, so one file may rightly lack these."""
    return key.startswith(("until", "where"))


def _records(lines: list[str]) -> list[dict[str, Any] | None]:
    return [record if type(record) is dict else None for record in map(_parsed, lines)]


def _parsed(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None


def _key(name: str, names: dict[str, None]) -> str:
    return (
        name
        if name in names
        else next((other for other in names if plain(other) == plain(name)), name)
    )


def _table(lines: list[str], records: list[dict[str, Any] | None], wanted: Wanted) -> pa.Table:
    """Where `dst` holds lists, each of their ids gets a row."""
    values = {
        key: [record.get(name) if record else None for record in records]
        for key, name in wanted.items()
    }
    values[LINE] = [
        line if record is None else None for line, record in zip(lines, records, strict=True)
    ]
    ids, rows = flattened(values.get("dst", []))
    if rows is not None:
        values = {key: [cells[row] for row in rows] for key, cells in values.items()} | {"dst": ids}
    return pa.table(
        {key: _column(cells, key, wanted.get(key, key)) for key, cells in values.items()}
    )


def _column(values: list[Any], key: str, name: str) -> pa.Array:
    if not key.startswith("where") and {list, dict} & set(map(type, values)):
        raise holds_lists(name)
    texts = [
        value if value is None or type(value) is str else json.dumps(value) for value in values
    ]
    return pa.array(texts, pa.string())
