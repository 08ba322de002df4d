"""From counts and attributes to one column for each term."""

from collections.abc import Mapping, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.predictors.counts import slot
from coevo_spark.analyses.predictors.terms import Term
from coevo_spark.model.relations import RelationInfo
from coevo_spark.store.schemas import doubles

ROWS = (
    "row long, model int, stratum int, node int, other int, community long, time long, "
    "is_case boolean, offset double"
)


def schema(terms: Sequence[Term]) -> str:
    columns = doubles(*(term.column for term in terms))
    more = "node_id string, other_id string, is_active boolean, is_taken boolean"
    return ", ".join(filter(None, (ROWS, more, columns)))


def number_summary(attributes: Mapping[str, str]) -> list[Column]:
    """Aggregates of the attributes: how many people have each number, and its mean."""
    return [
        F.expr(f"{function}(a{index}) AS {function}{index}")
        for index, kind in enumerate(attributes.values())
        for function in ("count", "avg")
        if kind == "number"
    ]


def with_terms(
    rows: DataFrame,
    counts: DataFrame,
    terms: Sequence[Term],
    relations: Sequence[RelationInfo],
    attributes: DataFrame | None,
    means: Mapping[int, float],
) -> DataFrame:
    """`means` stand in for missing numbers. A row about one person has them as `other` too."""
    slots = {"taken": [slot("taken", 0)]}
    slots["active"] = [slot("popularity", index) for index in range(len(relations))]
    for term in terms:
        slots |= _slots(term, relations)
    sums = counts.groupBy("row").agg(
        *(
            F.sum(F.when(F.col("slot").isin(summed), F.col("n"))).alias(f"n_{name}")
            for name, summed in slots.items()
        )
    )
    rows = sums.join(rows, "row", "right")
    if attributes is not None:
        for end in ("node", "other"):
            own = attributes.toDF(end, *(f"{end}_{name}" for name in attributes.columns[1:]))
            rows = own.join(rows, end, "right")
    return rows.selectExpr(
        *(column.split()[0] for column in ROWS.split(", ")),
        *("n_active IS NOT NULL AS is_active", "n_taken IS NOT NULL AS is_taken"),
        *(f"{_value_sql(term, means)} AS {term.column}" for term in terms),
    )


def with_ids(rows: DataFrame, nodes: DataFrame) -> DataFrame:
    for end in ("node", "other"):
        rows = nodes.toDF(end, f"{end}_id").join(rows, end)
    return rows


def _slots(term: Term, relations: Sequence[RelationInfo]) -> dict[str, list[int]]:
    """The sums that the term needs, by name."""
    if term.relation is None:
        return {}
    kinds = {term.column: [term.name]}
    if term.name == "forward" and not relations[term.index].directed:
        kinds = {term.column: ["forward", "backward"]}
    elif term.name == "inside_share":
        kinds = {term.column: ["inside"], f"all_{term.column}": ["sent", "received"]}
    return {name: [slot(kind, term.index) for kind in summed] for name, summed in kinds.items()}


def _value_sql(term: Term, means: Mapping[int, float]) -> str:
    count, number = f"n_{term.column}", f"other_a{term.index}"
    return {
        "forward": f"CAST({count} IS NOT NULL AS DOUBLE)",
        "backward": f"CAST({count} IS NOT NULL AS DOUBLE)",
        "inside_share": f"IF({count} > 0, {count} / n_all_{term.column}, 0.0D)",
        "same": f"IF(node_a{term.index} = {number}, 1.0D, 0.0D)",
        "value": f"coalesce({number}, CAST('{means.get(term.index, 0.0)!r}' AS DOUBLE))",
        "missing": f"CAST({number} IS NULL AS DOUBLE)",
    }.get(term.name, f"ln(1 + coalesce({count}, 0.0D))")
