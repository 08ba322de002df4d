"""The result tables: columns, keys, and which of them are also written as CSV."""

from dataclasses import dataclass

import pyarrow as pa

FORMAT = 1
SET = ["basis", "method"]  # the columns that name a community set

_ARROW_TYPES = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "double": pa.float64(),
    "string": pa.string(),
    "timestamp_ntz": pa.timestamp("us"),
}


@dataclass(frozen=True)
class Table:
    keys: str
    values: str
    is_summary: bool = False
    partition: str | None = None

    def schema(self, amount: str = "long") -> str:
        """As DDL. Counts of links have the type `amount`: "double" if a weight has a fraction."""
        return ", ".join(filter(None, (self.keys, self.values))).replace(" AMOUNT", f" {amount}")


def columns(schema: str) -> dict[str, str]:
    """The types in a DDL schema, by column name."""
    return dict(column.split() for column in schema.split(", "))


def arrow_schema(schema: str) -> pa.Schema:
    return pa.schema({name: _ARROW_TYPES[kind] for name, kind in columns(schema).items()})


def _doubles(names: str) -> str:
    return ", ".join(f"{name} double" for name in names.split())


_SET = "basis string, method string"
_COMMUNITY = f"{_SET}, community long"
_GROUP = f"{_SET}, size_group string"
_EVENT = "kind string, threshold double"

TABLES = {
    "periods": Table(
        "period int", "start timestamp_ntz, end timestamp_ntz, complete boolean", True
    ),
    "rejected": Table(
        "relation string, reason string",
        "src string, dst string, time string, until string, action string, weight string, "
        "group string, node string, line string",
    ),
    "sets": Table(
        _SET,
        "communities long, nodes long, coverage double, largest long, modularity double, "
        "reason string",
        True,
    ),
    "communities": Table(_COMMUNITY, "size long, size_group string, label string"),
    "members": Table(f"{_COMMUNITY}, node string", ""),
    "sizes": Table(_GROUP, "communities long, share double", True),
    "network": Table(
        "relation string, period int",
        "links AMOUNT, connectivity double, active_nodes long, active_connectivity double",
        True,
    ),
    "node_overlap": Table("a string, b string", "nodes_a long, nodes_b long, shared long", True),
    "tie_profile": Table(
        "state string, activity string, change string, offset int",
        f"pairs long, {_doubles('rate control_rate low high')}",
        True,
    ),
    "internal_links": Table(
        f"{_COMMUNITY}, relation string, period int, src string, dst string",
        "links AMOUNT",
        partition="period",
    ),
    "series": Table(
        f"{_COMMUNITY}, relation string, period int",
        "internal AMOUNT, internal_pairs long, peripheral AMOUNT, connectivity double, "
        "ratio double, signal AMOUNT, new_pairs long, size_group string",
    ),
    "overlap": Table(
        f"{_COMMUNITY}, activity string, state string, period int",
        "links AMOUNT, directed double, undirected double, size_group string",
    ),
    "trends": Table(
        f"{_GROUP}, relation string, period int",
        f"communities long, {_doubles('connectivity ratio_sum ratio_mean ratio_pooled')}",
        True,
    ),
    "overlap_trends": Table(
        f"{_GROUP}, activity string, state string, period int",
        _doubles("directed_mean undirected_mean directed_pooled undirected_pooled"),
        True,
    ),
    "trend_summary": Table(
        f"{_GROUP}, relation string, state string, measure string",
        _doubles("mean maximum slope"),
        True,
    ),
    "events": Table(
        f"{_COMMUNITY}, relation string, period int", "kind string, z double, threshold double"
    ),
    "event_counts": Table(
        f"{_SET}, relation string, {_EVENT}",
        "communities long, share double, rate double, reason string",
        True,
    ),
    "precedence": Table(
        f"{_SET}, a string, b string, {_EVENT}",
        "a_first long, b_first long, same_period long, "
        f"{_doubles('expected_a_first expected_b_first expected_same_period')}, reason string",
        True,
    ),
    "lead_lag": Table(
        f"{_SET}, a string, b string",
        "communities long, leader string, lag int, "
        f"{_doubles('effect low high p_value p_adjusted same_period_p detectable')}, "
        "reason string, earlier string",
        True,
    ),
    "lag_profile": Table(
        f"{_SET}, a string, b string, lag int", _doubles("correlation low high"), True
    ),
}
