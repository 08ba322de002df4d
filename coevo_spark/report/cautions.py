"""When a community set is a poor basis, and which setting to change."""

from typing import Any

from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.selection import is_dated
from coevo_spark.report.small_tables import rows_of
from coevo_spark.report.words import number, percent

_LOW_COVERAGE = 0.25
_GIANT_SHARE = 0.5
_LARGE_COMMUNITY = 10


def cautions(data: ReportData, row: Row) -> list[str]:
    """Sentences about one row of `sets`, to follow its name. A sound set has none."""
    settings, relation = data.study["communities"], data.relations.get(row["basis"])
    if row["reason"]:
        return [f"is empty, since {row['reason']}. {_to_fill(row, settings, relation)}."]
    # A dated set's nodes are those of all its steps, so no share of them means anything.
    if is_dated(row):
        return []
    found = []
    if row["largest"] > _GIANT_SHARE * row["nodes"]:
        found.append(
            f"has one community with {number(row['largest'])} of its {number(row['nodes'])} nodes "
            f"({percent(row['largest'] / row['nodes'])}), which dominates the pooled figures. "
            f"{_to_split(row, settings, relation)}."
        )
    if relation and row["coverage"] < _LOW_COVERAGE:
        found.append(
            f"covers only {percent(row['coverage'])} of its network's nodes, so its figures speak "
            f"for those alone. {_to_find_more(row, settings, relation)}."
        )
    return found


def to_get_more_communities(data: ReportData, row: Row) -> str:
    """A graph that has lost most nodes to min_links gains communities with them. A full one
    has to be thinned before its large communities come apart."""
    settings, relation = data.study["communities"], data.relations.get(row["basis"])
    if relation is None:
        return "Give more groups, or lower the first of size_groups"
    is_thinned = any(
        data.names[pair["a"]] == row["basis"]
        and pair["b"] == f"{pair['a']}:reduced"
        and 2 * pair["nodes_b"] < pair["nodes_a"]
        for pair in rows_of(data.run, "node_overlap")
    )
    if is_thinned:
        return f"Lower min_links (now {relation['min_links']})"
    if row["largest"] < _LARGE_COMMUNITY:
        return "They are small already, so it takes a log with more people"
    return _to_split(row, settings, relation)


def _to_fill(row: Row, settings: dict[str, Any], relation: Row | None) -> str:
    if relation and is_dated(row):
        return "Check every, window and min_links under [tracking]"
    if relation is None:
        return "Check the groups' file, or lower the first of size_groups"
    if row["coverage"] is None:  # the detection graph has no nodes
        return "Lower min_links" if relation["min_links"] > 1 else "Check detect_at and where"
    return _to_find_more(row, settings, relation)


def _to_split(row: Row, settings: dict[str, Any], relation: Row | None) -> str:
    if relation is None:
        return "Leave that group out with where, or split it"
    # Most ties have one row, so a higher min_links would leave a state no graph.
    is_state, fewer_links = relation["kind"] == "state", f"min_links (now {relation['min_links']})"
    if resolution := row.get("resolution"):
        return f"Raise resolution (now {resolution:.3g})"
    if row["method"] == "cpm":
        return f"Raise k (now {settings['k']})" + ("" if is_state else f" or {fewer_links}")
    return (
        "Set an earlier detect_at"
        if is_state
        else f"Raise {fewer_links}, or set an earlier detect_at"
    )


def _to_find_more(row: Row, settings: dict[str, Any], relation: Row) -> str:
    is_cpm, least = row["method"] == "cpm", settings["size_groups"][0]
    lowerable = {
        f"k (now {settings['k']})": is_cpm and settings["k"] > 3,
        f"min_links (now {relation['min_links']})": relation["min_links"] > 1,
        f"the first of size_groups (now {least})": least > (settings["k"] if is_cpm else 2),
    }
    steps = [f"lower {setting}" for setting, can in lowerable.items() if can]
    if is_cpm:
        other = "go by the CNM set" if "cnm" in settings["methods"] else 'use the method "cnm"'
        steps.append(f"{other}, which needs no cliques")
    text = ", or ".join(steps) or "check where and detect_at"
    return text[0].upper() + text[1:]
