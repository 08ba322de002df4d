"""Links that a source lists more than once: in two files, or once from each end."""

from itertools import pairwise

from pyspark.sql import DataFrame, Row, Window
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import count_if, look_up, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.formats.names import FILE
from coevo_spark.reading.nodes import all_nodes
from coevo_spark.reading.rows import LINK, REPEATED, link_columns, narrowed
from coevo_spark.reading.sources import Opened
from coevo_spark.store.schemas import columns
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Relation

_FEWEST_ROWS = 10
_NEARLY_ALL = 0.9
# These bound the work where many files hold one row, and where many pairs of files share some.
_NEXT_FILES, _PAIRS_COUNTED, _PAIRS_COMPARED = 4, 100, 10
_SAMPLE_ROWS = 500_000


def rows_checked_for_repeats(
    workspace: Workspace, scratch: str, source: Opened, relation: Relation, judged: DataFrame
) -> tuple[tuple[DataFrame, ...], str]:
    """The narrow rows in slices and their schema, after `repeats`. Stops if that must be set."""
    has_two_ways = not (relation.directed or relation.is_state)
    kept = link_columns(relation)
    rows, schema = narrowed(judged, kept)
    # A tie that two files list at one time is one tie all the same.
    repeats = relation.repeats or ("keep" if relation.snapshots else None)
    if repeats == "keep" or not (source.several_files or has_two_ways):
        return (rows,), schema
    is_swapped = F.coalesce(F.col("src_key") > F.col("dst_key"), F.lit(False)) & F.lit(has_two_ways)
    origins = {f"{FILE} int": F.col(FILE), "backward int": is_swapped}
    rows = workspace.write_scratch(scratch, *narrowed(judged, kept | origins))
    values = [name for name in columns(schema) if name != "status"]
    links, engine = rows.where(f"status = {LINK}"), workspace.engine
    totals = F.min("time").alias("first"), F.max("time").alias("last"), F.count("*").alias("rows")
    spans = {row[FILE]: row for row in engine.collect(links.groupBy(FILE).agg(*totals))}
    count = sum(span.rows for span in spans.values())
    engine.fit_to(count)
    if repeats == "drop":
        parts = (_once(part, values) for part in engine.slices(links, "src"))
        return (rows.where(f"status != {LINK}"), *parts), schema
    if _any_overlap(list(spans.values())):
        _refuse_shared_rows(workspace, f"{scratch}-shared", source, links, values, spans)
    if has_two_ways:
        _refuse_both_ways(workspace, source, links, values, count)
    return (rows,), schema


def _once(links: DataFrame, values: list[str]) -> DataFrame:
    """Keeps each row as often as the file, and the direction, that has it most."""
    counts = in_many_groups(links, *values, FILE, "backward").count()
    rows = counts.groupBy(*values).agg(F.max("count").alias("most"), F.sum("count").alias("rows"))
    copies = rows.withColumn("copy", F.expr("explode(sequence(1L, rows))"))
    return copies.withColumn("status", F.when(F.expr("copy <= most"), LINK).otherwise(REPEATED))


def _any_overlap(spans: list[Row]) -> bool:
    spans = sorted(spans, key=lambda span: span.first)
    return any(later.first <= earlier.last for earlier, later in pairwise(spans))


def _refuse_shared_rows(
    workspace: Workspace,
    scratch: str,
    source: Opened,
    links: DataFrame,
    values: list[str],
    spans: dict[int, Row],
) -> None:
    engine = workspace.engine
    # As text, since a hash passes over nulls, and engines do not all hash decimals.
    extra = (F.coalesce(F.col(name).cast("string"), F.lit("")) for name in values[3:])
    links = links.withColumn("row", F.xxhash64(*values[:3], *extra))
    parts = tuple(map(_in_several_files, engine.slices(links, "src")))
    shared = workspace.write_scratch(scratch, parts, f"row long, {FILE} int, count long")
    pairs = engine.collect(_file_pairs(shared).limit(_PAIRS_COUNTED))
    if not pairs:
        return
    common = [
        (max(spans[file].first for file in pair[:2]), min(spans[file].last for file in pair[:2]))
        for pair in pairs
    ]
    fewest = _fewest_rows(engine, links, pairs, common)
    suspects = [index for index, pair in enumerate(pairs) if 2 * pair.shared > fewest[index]]
    for index in suspects[:_PAIRS_COMPARED]:
        pair = pairs[index]
        inside = links.where(F.col(FILE).isin(*pair[:2]) & F.col("time").between(*common[index]))
        if _are_copies(engine, inside, pair.one, common[index]):
            both = inside.groupBy("row", "src", "dst").agg(
                F.min(FILE).alias("one"), F.max(FILE).alias("other")
            )
            raise CoevoError(
                f"{source.label}: the files {source.files[pair.one]} and "
                f"{source.files[pair.other]} share {pair.shared:,} rows, such as "
                f"{_example(workspace, both.where('one != other'))}. "
                'Set repeats = "drop" to count such rows once, or repeats = "keep" if they are '
                "different links."
            )


def _in_several_files(links: DataFrame) -> DataFrame:
    files = in_many_groups(links, "row").agg(F.min(FILE).alias("one"), F.max(FILE).alias("other"))
    shared = files.where("one != other").select("row")
    return look_up(links, shared, "row").groupBy("row", FILE).count()


def _file_pairs(shared: DataFrame) -> DataFrame:
    """one, other, shared: files that have rows in common, the likeliest copies first."""
    by_file = Window.partitionBy("row").orderBy(FILE)
    pairs = union(
        shared.select(
            F.col(FILE).alias("one"),
            F.lead(FILE, step).over(by_file).alias("other"),
            "count",
            F.lead("count", step).over(by_file).alias("other_count"),
        )
        for step in range(1, _NEXT_FILES + 1)
    )
    totals = (
        pairs.where("other IS NOT NULL")
        .groupBy("one", "other")
        .agg(
            F.expr("sum(least(count, other_count)) AS shared"),
            F.expr("sum(CASE WHEN count = other_count THEN count ELSE -count END) AS likeness"),
        )
    )
    return totals.where(f"shared >= {_FEWEST_ROWS}").orderBy(F.desc("likeness"), "one", "other")


def _fewest_rows(
    engine: Engine, links: DataFrame, pairs: list[Row], common: list[tuple[int, int]]
) -> list[int]:
    """For each pair, the rows in its common span of time of the file that has fewer there."""
    listed = ", ".join(
        f"({index}, {file}, {first}L, {last}L)"
        for index, (pair, (first, last)) in enumerate(zip(pairs, common, strict=True))
        for file in pair[:2]
    )
    spans = engine.spark.sql(f"SELECT * FROM VALUES {listed} AS spans(pair, {FILE}, since, upto)")
    inside = look_up(links.select(FILE, "time"), spans, FILE).where("time BETWEEN since AND upto")
    counts = inside.groupBy("pair", FILE).count().groupBy("pair").agg(F.min("count"))
    return [count for _, count in sorted(map(tuple, engine.collect(counts)))]


def _are_copies(engine: Engine, inside: DataFrame, one: int, span: tuple[int, int]) -> bool:
    """Whether two files that share most of their rows do so by more than chance.

    With coarse times a log repeats its own rows, and so any parts that it is dealt into share
    many. But only copies have nearly every row equally often. An export can be cut in the middle
    of its first or last stamp, so the time between those is judged as well.
    """
    is_first = F.col(FILE) == one
    counts = inside.groupBy("row", "time").agg(
        count_if(is_first).alias("one"), count_if(~is_first).alias("other")
    )
    for rows in (counts, counts.where(f"time > {span[0]}L AND time < {span[1]}L")):
        found = engine.collect(
            rows.selectExpr(
                "coalesce(sum(CASE WHEN one = other THEN one END), 0) AS alike",
                "coalesce(least(sum(one), sum(other)), 0) AS fewest",
                "sum(one + other) AS rows",
                "sum(sign(one) + sign(other)) AS different",
            )
        )[0]
        if rows is counts and found.different >= _NEARLY_ALL * found.rows:
            return True
        if found.alike >= max(_FEWEST_ROWS, _NEARLY_ALL * found.fewest):
            return True
    return False


def _refuse_both_ways(
    workspace: Workspace, source: Opened, links: DataFrame, values: list[str], count: int
) -> None:
    sample = links.where(F.pmod(F.xxhash64("src", "dst"), F.lit(count // _SAMPLE_ROWS + 1)) == 0)
    ways = sample.groupBy(*values).agg(F.count("*").alias("rows"), F.sum("backward").alias("back"))
    is_mirrored = F.expr("rows = 2 * back")
    rows, mirrored = workspace.engine.collect(
        ways.agg(F.sum("rows"), F.sum(F.when(is_mirrored, F.col("rows"))))
    )[0]
    if (mirrored or 0) >= max(_FEWEST_ROWS, _NEARLY_ALL * (rows or 0)):
        raise CoevoError(
            f"{source.label}: it is undirected, and {mirrored / rows:.0%} of its links are listed "
            f"both ways at one instant, such as {_example(workspace, ways.where(is_mirrored))}. "
            'Set repeats = "drop" to count each once, or repeats = "keep" if they are two links.'
        )


def _example(workspace: Workspace, links: DataFrame) -> str:
    engine = workspace.engine
    link = engine.collect(links.select("src", "dst").orderBy("src", "dst").limit(1))[0]
    ids = dict(map(tuple, engine.collect(all_nodes(workspace).where(F.col("key").isin(*link)))))
    return f"a link of {examples([ids[link.src]])} and {examples([ids[link.dst]])}"
