"""Sources whose rows name one person: the members of groups, and attributes."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import look_up, union
from coevo_spark.errors import examples
from coevo_spark.reading.ids import SPACES, composed
from coevo_spark.reading.nodes import all_nodes
from coevo_spark.reading.rows import LINK, Parsed, narrowed, row_status, time_columns
from coevo_spark.reading.sources import Opened
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Attributes, Groups

ATTRIBUTES_FILE = "attributes"
_TYPES = {"category": "string", "number": "double"}


def keyed_rows(
    workspace: Workspace, scratch: str, parsed: Parsed, judged: DataFrame
) -> tuple[tuple[DataFrame, ...], str]:
    """One narrow row for each row read, and its schema."""
    settings = parsed.source.settings
    if isinstance(settings, Groups):
        values = {"label string": F.col("label")} | (
            time_columns(settings) if settings.time else {}
        )
    else:
        values = {f"{name} {kind}": F.col(name) for name, kind in _types(parsed.source).items()}
    rows, schema = narrowed(
        judged, {"status int": row_status(), "key int": F.col("node_key")} | values
    )
    texts = [field.split()[0] for field in values if field.endswith(" string")]
    return (_with_composed(workspace, scratch, parsed, rows, texts),), schema


def keep_attributes(workspace: Workspace, source: Opened, rows: DataFrame) -> None:
    """Writes one row for each person. A missing value disagrees with no other."""
    types = _types(source)
    edges = [f"min({name}) AS {name}" for name in types]
    edges += [f"max({name}) AS {name}_other" for name in types]
    people = rows.where(f"status = {LINK}").groupBy("key").agg(*map(F.expr, edges))
    differs = " OR ".join(f"{name} != {name}_other" for name in types)
    unclear = look_up(all_nodes(workspace), people.where(differs), "key").orderBy("node")
    for row in workspace.engine.collect(unclear.limit(1)):
        name = next(name for name in types if row[name] != row[f"{name}_other"])
        raise source.error(
            f"attributes_{name[1:]}",
            f"has different values for one person: {examples([row.node])} has "
            f"{examples([row[name], row[f'{name}_other']])}. Keep one row for each person, or "
            "choose among them with where.",
        )
    schema = ", ".join(["key int", *map(" ".join, types.items())])
    workspace.write_scratch(ATTRIBUTES_FILE, people, schema)


def spelling_notices(engine: Engine, name: str, rows: DataFrame) -> list[str]:
    """Counts the groups and categories that may be another one, typed differently."""
    notices = []
    for column in (column for column, kind in rows.dtypes if kind == "string"):
        texts = rows.where(f"status = {LINK}").select(column).dropna().distinct()
        bare = F.regexp_replace(F.lower(column), f"[{SPACES}]", "")
        total, different = engine.collect(texts.agg(F.count("*"), F.count_distinct(bare)))[0]
        if different < total:
            notices.append(
                f"In {name}, {total - different:,} of {total:,} "
                f"{'groups' if column == 'label' else 'categories of a column'} differ from "
                "another only in case or spaces. They are kept apart."
            )
    return notices


def _types(source: Opened) -> dict[str, str]:
    assert isinstance(source.settings, Attributes)
    return {
        f"a{index}": _TYPES[kind] for index, kind in enumerate(source.settings.columns.values())
    }


def _with_composed(
    workspace: Workspace, scratch: str, parsed: Parsed, rows: DataFrame, columns: list[str]
) -> DataFrame:
    """The rows with the text in these columns in Unicode's NFC form."""
    if not columns:
        return rows
    texts = union(parsed.frame.select(F.col(name).alias("text")) for name in columns)
    found = workspace.engine.collect(texts.where(F.col("text").rlike("[^ -~]")).distinct())
    changed = [
        {"text": text, "composed": composed(text)} for (text,) in found if composed(text) != text
    ]
    if changed:
        table = workspace.write_scratch(scratch, changed, "text string, composed string")
        for name in columns:
            rows = table.toDF(name, f"{name}_composed").join(rows, name, "right")
            rows = rows.withColumn(name, F.coalesce(f"{name}_composed", name))
    return rows
