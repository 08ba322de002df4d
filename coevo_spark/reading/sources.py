"""Opens a source of any kind as one DataFrame of the wanted columns."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import union
from coevo_spark.engine.numbered import can_number, read_numbered
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.reading.cells import as_text, value_or_null
from coevo_spark.reading.decoding import Decoder, Part, column_names, naming_source
from coevo_spark.reading.files import File, find, is_delta_table
from coevo_spark.reading.formats import typed
from coevo_spark.reading.formats.json_records import may_lack
from coevo_spark.reading.formats.names import FILE, ID_KEYS, LINE, Wanted, plain, positions
from coevo_spark.reading.ids import holds_lists
from coevo_spark.reading.lists import split_receivers
from coevo_spark.reading.times.file_names import times_in_names
from coevo_spark.store.locations import Location
from coevo_spark.study import Source

_WHOLE_TYPES = ("tinyint", "smallint", "int", "bigint", "long")
# Columns that are read in place have no spaces in their names.
_INDEX = "file index"


@dataclass(frozen=True)
class Opened:
    """A source's rows. They are on disk, so every pass over them sees the same."""

    engine: Engine
    label: str
    settings: Source
    frame: DataFrame
    """One column for each wanted key, LINE, and FILE, which is 0 unless there are several."""
    types: dict[str, str]
    names: Wanted
    delimiters: frozenset[str | None] = frozenset()
    files: list[str] = field(default_factory=list)
    """The files' paths, by the index in the column FILE. Frames and tables have none."""
    faults: dict[str, Column] = field(default_factory=dict)
    """What makes a row bad whatever its values mean, by the reason that is given for it."""

    @property
    def several_files(self) -> bool:
        return len(self.files) > 1

    @property
    def semicolons(self) -> bool:
        return ";" in self.delimiters

    @property
    def delimiters_differ(self) -> bool:
        """Then one file's habits say nothing about another's."""
        return len(self.delimiters) > 1

    def text(self, key: str) -> Column:
        return as_text(F.col(key), self.types[key])

    def cell(self, key: str) -> Column:
        """As a time or a number is read: trimmed, in lower case, and null if it has no value."""
        return value_or_null(self.text(key))

    def with_frame(self, frame: DataFrame) -> "Opened":
        return replace(self, frame=frame)

    def with_column(self, name: str, value: Column) -> "Opened":
        return self.with_frame(self.frame.withColumn(name, value))

    def aggregate(self, *expressions: Column) -> list[Any]:
        named = (expression.alias(f"_{index}") for index, expression in enumerate(expressions))
        return list(self.engine.collect(self.frame.agg(*named))[0])

    def examples(self, value: Column, where: Column, most: int = 3) -> list[Any]:
        found = self.frame.where(where).select(value.alias("value")).distinct()
        return [row[0] for row in self.engine.collect(found.orderBy("value").limit(most))]

    def error(self, key: str, cause: str) -> CoevoError:
        return CoevoError(f"{self.label}: the column {self.names[key]!r} {cause}")


def is_spark_frame(frame: Any) -> bool:
    return type(frame).__module__.startswith("pyspark.sql")


def open_source(
    engine: Engine, name: str, source: Source, wanted: Wanted, frame: Any, scratch: Location
) -> Opened:
    """`frame`, if given, takes the place of the source's path or table."""
    found: list[File] = []
    names = wanted
    # A filter on the receiver sees each id of a list alone, so it gets a copy of `dst`.
    copies = [key for key in names if key.startswith("where") and names[key] == names.get("dst")]
    wanted = {key: name for key, name in names.items() if key not in copies}
    # Integers are quicker to match and to read. A filter or `split` needs the receiver's own text.
    split = getattr(source, "split", None)
    integers = {*ID_KEYS, "time", "weight"} - ({"dst"} if copies or split else set())
    decoder = Decoder(wanted, source, scratch, integers)
    if frame is not None or not source.path:
        label = f"{name} (table {source.table})" if frame is None else f"{name} (frame)"
        with naming_source(label):
            frame = _load(engine, str(source.table)) if frame is None else frame
            parts = _frame_parts(engine, frame, decoder)
    else:
        place = engine.locate(source.path)
        label = f"{name} ({place}{f', table {source.table}' if source.table else ''})"
        with naming_source(name):
            if is_delta_table(place):
                parts = _frame_parts(engine, _load(engine, engine.path(place), delta=True), decoder)
            else:
                found = _with_times(find(place), source, wanted)
                parts = _file_parts(engine, found, replace(decoder, several_files=len(found) > 1))
    rows, types = _united(engine, parts, [*wanted, LINE])
    if split and types["dst"] == "string":
        rows = split_receivers(rows, split)
    for key in copies:
        rows, types[key] = rows.withColumn(key, F.col("dst")), types["dst"]
    delimiters = frozenset(part.delimiter for part in parts)
    opened = Opened(engine, label, source, rows, types, names, delimiters, [*map(str, found)])
    if any(file.format == "json" for file in found):
        for key in filter(may_lack, wanted):
            if not opened.aggregate(F.count(key))[0]:
                raise opened.error(key, "has a value in no record. Check its name.")
    return opened


def _with_times(files: list[File], source: Source, wanted: Wanted) -> list[File]:
    """For `time = "file"`: the time in each file's name stands in for a column of that name."""
    if "file" not in (name for key, name in wanted.items() if key.startswith("time")):
        return files
    with naming_source(files[0]):
        if "file" in map(plain, [*files[0].partitions, *column_names(files[0], source)]):
            return files
    times = times_in_names([file.place.path for file in files])
    return [
        replace(file, partitions=file.partitions | {"file": time})
        for file, time in zip(files, times, strict=True)
    ]


def _load(engine: Engine, name: str, delta: bool = False) -> DataFrame:
    try:
        reader = engine.spark.read
        frame = reader.format("delta").load(name) if delta else reader.table(name)
        assert frame.columns is not None  # Spark Connect looks for the table only now
    except Exception as error:
        cause = " ".join(str(error).strip().splitlines()[:2])[:300]
        is_missing = isinstance(error, AnalysisException | ParseException) and not delta
        advice = "Check the name" if is_missing else "Delta needs Spark's delta-spark package"
        raise CoevoError(f"it cannot be opened: {cause} {advice}, and run where it is.") from None
    return frame


def _frame_parts(engine: Engine, frame: Any, decoder: Decoder) -> list[Part]:
    wanted, scratch = decoder.wanted, decoder.folder
    if type(frame).__module__.startswith("pyspark.pandas"):
        frame = frame.to_spark()
    if not is_spark_frame(frame):
        if not hasattr(frame, "itertuples"):
            raise CoevoError(f"a Spark or pandas DataFrame is needed, not {type(frame).__name__}.")
        return decoder.write(typed.decode_pandas(frame, wanted), "frame")
    fields = frame.schema.fields
    places = positions([column.name for column in fields], wanted)
    kinds = {key: fields[index].dataType for key, index in places.items()}
    frame = frame.toDF(*(f"_{index}" for index in range(len(fields))))
    for key, kind in list(kinds.items()):
        if kind.typeName() == "array" and key == "dst":
            ids = f"_{places[key]}"
            frame = frame.where(f"{ids} IS NULL OR size({ids}) > 0")
            frame, kinds[key] = frame.withColumn(ids, F.explode_outer(ids)), kind.elementType
        if kinds[key].typeName() in ("array", "struct", "map") and not key.startswith("where"):
            raise holds_lists(wanted[key])
    types = {key: _common_type(kind.simpleString()) for key, kind in kinds.items()}
    chosen = frame.select(
        *(F.col(f"_{index}").cast(types[key]).alias(key) for key, index in places.items())
    )
    engine.write(chosen, scratch, working=True)
    return [Part(scratch, {key: (key, kind) for key, kind in types.items()})]


def _common_type(kind: str) -> str:
    kind = "long" if kind in _WHOLE_TYPES else kind
    return kind if kind in typed.SPARK_TYPES.values() else "string"


def _file_parts(engine: Engine, found: list[File], decoder: Decoder) -> list[Part]:
    place, wanted = found[0].place, decoder.wanted
    is_reachable = (engine.shares_our_disk or place.is_shared) and not place.has_login
    is_reachable = is_reachable and can_number(engine, len(found))

    def in_place(index: int) -> Part | None:
        file = found[index]
        in_folders = {*map(plain, file.partitions)} & {*map(plain, wanted.values())}
        with naming_source(file):
            if in_folders or not is_reachable or file.format != "parquet":
                return None
            columns = typed.plain_columns(file, wanted, int96=engine.reads_int96)
        # Engines pass over files by their suffix and their first character.
        is_seen = file.place.name.endswith(".parquet") and file.place.name[0] not in "._"
        return Part(file.place, columns, file=index) if columns and is_seen else None

    parts = map_in_parallel(in_place, range(len(found)))
    others = {index: file for index, file in enumerate(found) if not parts[index]}
    return [*filter(None, parts), *decoder.files(engine, others)]


def _united(engine: Engine, parts: list[Part], keys: list[str]) -> tuple[DataFrame, dict[str, str]]:
    """Where files disagree on a column's type, it becomes text."""
    alike = defaultdict(list)
    for part in parts:
        alike[tuple(part.columns.items())].append(part)
    types = {}
    for key in keys:
        kinds = {_common_type(part.columns[key][1]) for part in parts if key in part.columns}
        types[key] = kinds.pop() if len(kinds) == 1 else "string"
    frames = []
    for items, group in alike.items():
        columns = dict(items)
        schema = ", ".join(f"`{name}` {kind}" for name, kind in dict(columns.values()).items())
        chosen = (_as(columns.get(key), types[key]).alias(key) for key in keys)
        frames.append(_read(engine, group, schema).select(*chosen, F.col(_INDEX).alias(FILE)))
    nothing = engine.spark.range(0).select(*(_as(None, "string").alias(key) for key in keys))
    return union(frames or [nothing.withColumn(FILE, F.lit(0))]), types


def _read(engine: Engine, parts: list[Part], schema: str) -> DataFrame:
    """Parts with the same columns, and their files' indexes in _INDEX."""
    if in_place := {part.file: part.place for part in parts if part.file is not None}:
        return read_numbered(engine, in_place, schema, _INDEX)
    rows = engine.read([part.place for part in parts], schema)
    return rows.withColumn(_INDEX, F.col(FILE) if FILE in parts[0].columns else F.lit(0))


def _as(column: tuple[str, str] | None, kind: str) -> Column:
    if column is None:
        return F.lit(None).cast(kind)
    value = F.col(f"`{column[0]}`")
    return as_text(value, column[1]) if kind == "string" else value.cast(kind)
