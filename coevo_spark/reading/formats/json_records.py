"""JSON, as one document or one object a line. Numbers keep their digits, as in a text file."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.names import LINE, TEXT_KEYS, Wanted, plain, positions
from coevo_spark.reading.formats.streams import open_utf8, read_head
from coevo_spark.reading.ids import flattened
from coevo_spark.study import Source

Path = tuple[str, ...]
"""The keys that lead from a record to a value."""

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_BLOCK_BYTES = 1 << 22
_SAMPLE, _DEEPEST = 200, 8
# From here on, Arrow writes a float with an exponent.
_PLAIN_BELOW = 1e10
# Elsewhere 1.0 and 1 may be different texts.
_AS_NUMBERS = ("time", "until", "weight")


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    missing = {key: name for key, name in wanted.items() if not may_lack(key)}
    names: list[str] = []
    for block in _blocks(file, wanted, source):
        if isinstance(block, bytes) and (table := _by_arrow(block, wanted)) is not None:
            missing = {}
            yield table
            continue
        records = _records(block)
        objects = _objects(records)
        paths = {key: path for key, name in wanted.items() if (path := _path(name, objects))}
        missing = {key: name for key, name in missing.items() if key not in paths}
        names = names or list(_names(objects[:_SAMPLE]))
        yield _table(records, wanted, paths)
    if names:
        positions(names, missing)


def column_names(file: File, source: Source) -> list[str]:
    block = next(_blocks(file, {}, source), [])
    return list(_names(_objects(_records(block)[: 5 * _SAMPLE])))


def may_lack(key: str) -> bool:
    """A record leaves out what it has no value for, so one file may rightly lack these."""
    return key.startswith(("until", "where", "attributes"))


def _blocks(file: File, wanted: Wanted, source: Source) -> Iterator[bytes | list[Any]]:
    """Runs of whole lines, or all the records of a document."""
    with io.BufferedReader(open_utf8(file, source.encoding)) as stream:
        block = _next_lines(stream).removeprefix(codecs.BOM_UTF8).lstrip()
        first, _, rest = block.partition(b"\n")
        is_named_lines = not first.startswith(b"[") and file.suffix != "json"
        has_lines = first.startswith(b"{") and (rest.strip() or (rest := stream.read()).strip())
        block = first + b"\n" + rest
        if is_named_lines or not first or (has_lines and type(_parsed(first.decode())) is dict):
            read_head(file, source.encoding)  # refuses what is no text, or has no line ends
            while block:
                yield block
                block = _next_lines(stream)
            return
        try:
            document = _DECODER.decode((block + stream.read()).decode())
        except (json.JSONDecodeError, RecursionError) as error:
            raise CoevoError(
                f"it is not valid JSON ({error}). If it has one object a line, name it .jsonl."
            ) from None
    yield document if isinstance(document, list) else _records_inside(document, wanted)


def _next_lines(stream: Any) -> bytes:
    block: bytes = stream.read(_BLOCK_BYTES) + stream.readline()
    return b"\n".join(block.splitlines()) + b"\n" if b"\r" in block else block


def _records_inside(document: Any, wanted: Wanted) -> list[Any]:
    """The list in a document like {"channel": ..., "messages": [...]}, or else the document."""
    needed = [name for key, name in wanted.items() if not may_lack(key)]

    def fits(records: list[Any]) -> bool:
        return all(_path(name, _objects(records)) for name in needed)

    if type(document) is not dict or (needed and fits([document])):
        return [document]
    lists = {
        key: items for key, items in document.items() if type(items) is list and _objects(items)
    }
    fitting = {key: items for key, items in lists.items() if fits(items)}
    if needed and len(fitting) > 1:
        raise CoevoError(
            f"the lists {examples(fitting, 10)} all fit. Put one's name before each column's, "
            f"like {min(fitting) + '.' + needed[0]!r}."
        )
    is_like = any(_path(name, _objects(items)) for items in lists.values() for name in needed)
    if not fitting and not is_like and [] in document.values():  # an export with no messages
        return []
    return max((fitting or lists).values(), key=len, default=[document])


def _by_arrow(block: bytes, wanted: Wanted) -> pa.Table | None:
    """None unless each line is an object whose wanted values have the types of the first lines'.

    Arrow reads no number as text, no integer past 64 bits, and no block with a broken line.
    """
    block = block.rstrip()
    try:
        pa.array([block]).cast(pa.string())  # checks for UTF-8, which Arrow's JSON reader does not
        sample = json.loads(b"[%s]" % b",".join(islice(io.BytesIO(block), _SAMPLE)))
        paths = {key: _path(name, _objects(sample)) for key, name in wanted.items()}
        if not all(paths.values()) or len(_objects(sample)) < len(sample):
            return None
        schema = pa.schema(_arrow_type(sample, list(paths.values())))
        parse = pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
        whole = pa.json.ReadOptions(use_threads=False, block_size=len(block))
        read = pa.json.read_json(pa.BufferReader(block), whole, parse)
        columns = {
            key: reduce(pc.struct_field, inner, read[top]) for key, (top, *inner) in paths.items()
        }
        for key, column in columns.items():
            if pa.types.is_floating(column.type) and (
                not key.startswith(_AS_NUMBERS)
                or (pc.max(pc.abs(column)).as_py() or 0) >= _PLAIN_BELOW
            ):
                return None
        texts = {key: column.cast(pa.string()) for key, column in columns.items()}
    except (ValueError, TypeError, OverflowError, RecursionError, NotImplementedError):
        return None
    data = np.frombuffer(block, np.uint8)
    starts = data[np.flatnonzero(data == ord("\n")) + 1]
    is_whole = len(starts) == len(read) - 1 and (starts == ord("{")).all()
    return pa.table(texts | {LINE: pa.nulls(len(read), pa.string())}) if is_whole else None


def _arrow_type(values: list[Any], paths: list[Path]) -> pa.DataType:
    if not all(paths):
        kind = pa.array(values).type
        return pa.string() if kind == pa.null() else kind
    return pa.struct(
        (key, _arrow_type(_inside(values, key), [path[1:] for path in paths if path[0] == key]))
        for key in {path[0] for path in paths}
    )


def _records(block: bytes | list[Any]) -> list[Any]:
    """Objects, and the text of whatever else stands in an object's place."""
    if isinstance(block, list):
        return [item if type(item) is dict else json.dumps(item) for item in block]
    lines = filter(str.strip, block.decode().split("\n"))
    return [record if type(record := _parsed(line)) is dict else line for line in lines]


def _parsed(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None


def _objects(values: list[Any]) -> list[dict[str, Any]]:
    return [item for item in flattened(values)[0] if type(item) is dict]


def _inside(values: Iterable[Any], key: str) -> list[Any]:
    return [value.get(key) if type(value) is dict else None for value in values]


def _names(objects: list[dict[str, Any]], depth: int = 0) -> Iterator[str]:
    for key in dict.fromkeys(chain.from_iterable(objects)):
        inner = _objects(_inside(objects, key)) if depth < _DEEPEST else []
        yield from [f"{key}.{name}" for name in _names(inner, depth + 1)] or [key]


def _path(name: str, objects: list[dict[str, Any]]) -> Path:
    """Empty if no object has this name. A key may hold a dot itself."""
    keys = dict.fromkeys(chain.from_iterable(objects))
    if alike := [key for key in keys if plain(key) == plain(name)]:
        return (name if name in keys else alike[0],)
    for key in (key for key in keys if plain(name).startswith(f"{plain(key)}.")):
        rest, inner = name.split(".", key.count(".") + 1)[-1], _objects(_inside(objects, key))
        if path := _path(rest, inner) if inner else tuple(rest.split(".")):
            return (key, *path)
    return ()


def _table(records: list[Any], wanted: Wanted, paths: dict[str, Path]) -> pa.Table:
    """Each object of a list on the way to an id gets a row, and so does each receiver or member."""
    ways = [
        path if key in ("dst", "node") else path[:-1]
        for key, path in paths.items()
        if key in TEXT_KEYS
    ]
    values: dict[Path, list[Any]] = {(): records}
    for step in sorted({path[: end + 1] for path in paths.values() for end in range(len(path))}):
        values[step] = _inside(values[step[:-1]], step[-1])
        items, rows = flattened(values[step])
        if rows is not None and any(way[: len(step)] == step for way in ways):
            values = {path: [cells[row] for row in rows] for path, cells in values.items()}
            values[step] = items
        elif rows is not None and step not in paths.values():
            raise CoevoError(
                f"{'.'.join(step)!r} is a list that holds none of the ids, so a row would have "
                "several values from it. Name a field outside it; where can test the whole list "
                "with LIKE."
            )
    empty = [None] * len(values[()])
    columns = {
        key: _texts(values[paths[key]] if key in paths else empty, key, name)
        for key, name in wanted.items()
    }
    lines = [record if type(record) is str else None for record in values[()]]
    return pa.table(columns | {LINE: pa.array(lines, pa.string())})


def _texts(values: list[Any], key: str, name: str) -> pa.Array:
    if not key.startswith("where") and {list, dict} & set(map(type, values)):
        inner = [f"{name}.{field}" for field in _names(_objects(values[:_SAMPLE]))]
        remedy = f"Name a field inside it ({examples(inner)}), or give" if inner else "Give"
        raise CoevoError(
            f"the column {name!r} holds lists or objects. {remedy} each link its own record."
        )
    texts = [
        value if value is None or type(value) is str else json.dumps(value, ensure_ascii=False)
        for value in values
    ]
    return pa.array(texts, pa.string())
