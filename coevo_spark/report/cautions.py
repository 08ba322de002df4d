"""When a community set is a poor basis, and which setting to change."""

from typing import Any

from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.words import number, percent

_LOW_COVERAGE = 0.25
_GIANT_SHARE = 0.5


def cautions(data: ReportData, of: Row) -> list[str]:
    """Sentences about one row of `sets`, to follow its name. A sound set has none."""
    settings, relation = data.study["communities"], data.relations.get(of["basis"])
    if of["reason"]:
        if relation is None:
            remedy = "Check the groups' file, or lower the first of size_groups"
        else:
            remedy = _to_find_more(of, settings, relation)
            if "graph is empty" in of["reason"]:
                remedy = (
                    "Lower min_links" if relation["min_links"] > 1 else "Check detect_at and where"
                )
        return [f"is empty, since {of['reason']}. {remedy}."]
    found = []
    if of["largest"] > _GIANT_SHARE * of["nodes"]:
        found.append(
            f"has one community with {number(of['largest'])} of its {number(of['nodes'])} nodes "
            f"({percent(of['largest'] / of['nodes'])}), which dominates the pooled figures. "
            f"{_to_split(of, settings, relation)}."
        )
    if relation and of["coverage"] < _LOW_COVERAGE:
        found.append(
            f"covers only {percent(of['coverage'])} of its network's nodes, so its figures speak "
            f"for those alone. {_to_find_more(of, settings, relation)}."
        )
    return found


def _to_split(of: Row, settings: dict[str, Any], relation: Row | None) -> str:
    if relation is None:
        return "Leave that group out with where, or split it"
    fewer_links = f"min_links (now {relation['min_links']})"
    if of["method"] == "cpm":
        return f"Raise k (now {settings['k']}) or {fewer_links}"
    return f"Raise {fewer_links}, or set an earlier detect_at"


def _to_find_more(of: Row, settings: dict[str, Any], relation: Row) -> str:
    is_cpm, least = of["method"] == "cpm", settings["size_groups"][0]
    lowerable = {
        f"k (now {settings['k']})": is_cpm and settings["k"] > 3,
        f"min_links (now {relation['min_links']})": relation["min_links"] > 1,
        f"the first of size_groups (now {least})": least > (settings["k"] if is_cpm else 2),
    }
    steps = [f"lower {setting}" for setting, can in lowerable.items() if can]
    steps += ['use the method "cnm", which needs no cliques'] if is_cpm else []
    text = ", or ".join(steps) or "check where and detect_at"
    return text[0].upper() + text[1:]
