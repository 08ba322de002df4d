"""How a result table is declared, and its schema for Spark and for Arrow."""

from dataclasses import dataclass

import pyarrow as pa

FORMAT = 1
SET = ["basis", "method"]  # the columns that name a community set
SET_KEYS = "basis string, method string"
COMMUNITY_KEYS = f"{SET_KEYS}, community long"
SIZE_GROUP_KEYS = f"{SET_KEYS}, size_group string"

_ARROW_TYPES = {
    "binary": pa.binary(),
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "double": pa.float64(),
    "string": pa.string(),
    "timestamp_ntz": pa.timestamp("us"),
}


@dataclass(frozen=True)
class Table:
    name: str
    keys: str
    """The columns that tell its rows apart, as DDL."""
    values: str
    is_summary: bool = False
    """Whether it is small, and also written as CSV."""
    partition: str | None = None

    def schema(self, amount: str = "long") -> str:
        """As DDL. Counts of links have the type `amount`: "double" if a weight has a fraction."""
        return ", ".join(filter(None, (self.keys, self.values))).replace(" AMOUNT", f" {amount}")


def columns(schema: str) -> dict[str, str]:
    """The types in a DDL schema, by column name."""
    return dict(column.split() for column in schema.split(", "))


def arrow_schema(schema: str) -> pa.Schema:
    return pa.schema({name: _ARROW_TYPES[kind] for name, kind in columns(schema).items()})


def doubles(*names: str) -> str:
    return ", ".join(f"{name} double" for name in names)
