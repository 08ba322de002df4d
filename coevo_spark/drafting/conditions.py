"""Conditions for the key `where`, in which users' names and values stay text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.sections import Line


@dataclass(frozen=True)
class Condition:
    sql: str
    passes: np.ndarray
    """For each row of the sample."""
    why: str


def quoted(column: Column) -> str:
    return f"`{column.name.replace('`', '``')}`"


def literal(text: str) -> str:
    if "${" in text:  # Apache Spark would put a variable's value in its place
        return f"concat({', '.join(map(literal, re.split('(?<=[$])(?=[{])', text)))})"
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def is_among(column: Column, values: Sequence[str]) -> str:
    listed = ", ".join(map(literal, column.spellings(values)))
    several = len(column.spellings(values)) > 1
    return f"{quoted(column)} IN ({listed})" if several else f"{quoted(column)} = {listed}"


def where_line(conditions: Sequence[Condition]) -> list[Line]:
    sql = " AND ".join(condition.sql for condition in conditions)
    return [Line("where", sql, "; ".join(condition.why for condition in conditions))] if sql else []


def passing(conditions: Sequence[Condition], rows: int) -> np.ndarray:
    return np.logical_and.reduce([np.ones(rows, bool), *(each.passes for each in conditions)])
