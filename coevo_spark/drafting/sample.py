"""An input's rows: all of them, or of a large one all rows of a random share of its pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.inputs import Input
from coevo_spark.drafting.sections import Line
from coevo_spark.errors import CoevoError
from coevo_spark.reading.preview import blocks_of

MOST_ROWS = 200_000
_MOST_CELLS = 2_000_000
_FEW_VALUES = 40
_RARE_ROWS = 2_000
_FILE, _ROW, _DRAW = "\0file", "\0row", "\0draw"


@dataclass(frozen=True)
class Sample:
    input: Input
    columns: list[Column]
    files: np.ndarray
    """For each row, the index of its file."""
    total: int
    """The rows of the whole input."""

    def __len__(self) -> int:
        return len(self.files)

    @property
    def is_whole(self) -> bool:
        return len(self) == self.total

    def lines(self, names_key: str = "columns") -> list[Line]:
        """The keys that say where the rows are."""
        path, *others = self.input.lines(names_key)
        if not self.is_whole:
            path = replace(path, why=f"{path.why}; judged by {len(self):,} of {self.total:,} rows")
        return [path, *others]

    def without(self, *used: Column) -> list[Column]:
        return [column for column in self.columns if column not in used]


def sample_of(found: Input, key_of: Callable[[list[Column]], list[Column]]) -> Sample:
    """`key_of` tells from the first rows the columns whose equal rows are to stay together."""
    most = min(MOST_ROWS, _MOST_CELLS // len(found.header.names))
    blocks, head = _blocks(found), []
    for block in blocks:
        head.append(block)
        if sum(map(len, head)) > most:
            first = _columns(found, _joined(head).slice(0, most // 4))
            key = [column.name for column in key_of(first)]
            few = [column.name for column in first if len(column.values) <= _FEW_VALUES]
            table, total = _thinned(chain(head, blocks), key, few, most)
            break
    else:
        if not head:
            raise CoevoError(f"{found.files[0]} has no rows, so there is nothing to draft from.")
        table = _joined(head)
        total = len(table)
    return Sample(found, _columns(found, table), table[_FILE].to_numpy(), total)


def _blocks(found: Input) -> Iterator[pa.Table]:
    for index, file in enumerate(found.files):
        for block in filter(len, blocks_of(file, found.header, found.source)):
            yield block.append_column(_FILE, pa.repeat(index, len(block)))


def _joined(blocks: list[pa.Table]) -> pa.Table:
    """With the cells as text, which takes too long for the rows that are not kept."""
    fields = (
        field if field.name in (_FILE, _ROW, _DRAW) else field.with_type(pa.string())
        for field in blocks[0].schema
    )
    schema = pa.schema(fields)
    return pa.concat_tables(block.cast(schema) for block in blocks)


def _columns(found: Input, table: pa.Table) -> list[Column]:
    return [
        Column.of(name, name if found.header.is_in_file else "", table[name].combine_chunks())
        for name in found.header.names
    ]


def _thinned(
    blocks: Iterable[pa.Table], key: list[str], few: list[str], most: int
) -> tuple[pa.Table, int]:
    """Reads to the end, since a sorted file's first rows show neither its span nor its types."""
    rare, kept, total, limit = _RareRows(few), [], 0, 1.0
    for block in blocks:
        block = block.append_column(_ROW, pa.array(np.arange(total, total + len(block))))
        block = block.append_column(_DRAW, pa.array(_draws(block, key)))
        total += len(block)
        rare.add(block)
        kept.append(block.filter(pc.less_equal(block[_DRAW], limit)))
        if sum(map(len, kept)) > most:
            draws = np.concatenate([each[_DRAW].to_numpy() for each in kept])
            limit = np.partition(draws, most * 2 // 3)[most * 2 // 3]
            kept = [each.filter(pc.less_equal(each[_DRAW], limit)) for each in kept]
    table = _joined([*kept, *rare.tables()])
    return table.take(np.unique(table[_ROW].to_numpy(), return_index=True)[1]), total


def _draws(block: pa.Table, key: list[str]) -> np.ndarray:
    """From 0 to 1, and the same for (a, b) as for (b, a)."""
    sums = np.zeros(len(block), np.uint64)
    for name in key:
        coded = block[name].combine_chunks().dictionary_encode(null_encoding="encode")
        ids = coded.dictionary.to_numpy(zero_copy_only=False)
        sums += pd.util.hash_array(ids, categorize=False)[coded.indices.to_numpy()]
    return np.asarray(pd.util.hash_array(sums) / 2.0**64)


class _RareRows:
    """All rows of the rare values in columns with few values, such as a rare type of link."""

    def __init__(self, names: list[str]) -> None:
        self._counts: dict[str, Counter[object]] = {name: Counter() for name in names}
        self._rows: dict[tuple[str, object], list[pa.Table]] = defaultdict(list)

    def add(self, block: pa.Table) -> None:
        for name, counts in list(self._counts.items()):
            found = pc.value_counts(block[name].drop_null())[: _FEW_VALUES + 1].to_pylist()
            counts.update({item["values"]: item["counts"] for item in found})
            if len(counts) > _FEW_VALUES:
                del self._counts[name]
                continue
            for value in (item["values"] for item in found if counts[item["values"]] <= _RARE_ROWS):
                self._rows[name, value].append(block.filter(pc.equal(block[name], value)))

    def tables(self) -> Iterator[pa.Table]:
        for name, counts in self._counts.items():
            for value in (value for value, count in counts.items() if count <= _RARE_ROWS):
                yield from self._rows[name, value]
