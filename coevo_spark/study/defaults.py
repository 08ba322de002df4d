"""The section `[defaults]`: keys that hold for every relation that does not set them."""

from typing import Any

from coevo_spark.study.sources import ENDINGS, Relation, is_database

# TOML has no null, so a relation declines one of these defaults with false.
_OPTIONAL = ("weight", "until", "action", "where", "time_format")
_NEEDS = {"until_inclusive": "until", "grant": "action", "revoke": "action"}


def with_defaults(relation: Any, defaults: dict[str, Any]) -> Any:
    """The relation's keys, and the defaults that fit them. Mistakes are left to the checks."""
    if isinstance(relation, Relation):
        relation = {key: getattr(relation, key) for key in relation.model_fields_set}
    if not isinstance(relation, dict):
        return relation
    keys = {key: value for key, value in defaults.items() if key in Relation.model_fields}
    for key in _unfitting(relation, keys | relation):
        keys.pop(key, None)
    keys |= relation
    unused = [key for key in _OPTIONAL if keys.get(key) is False and key in defaults]
    unused += [
        key for key, needed in _NEEDS.items() if key not in relation and not keys.get(needed)
    ]
    return {key: value for key, value in keys.items() if key not in unused}


def _unfitting(own: dict[str, Any], merged: dict[str, Any]) -> list[str]:
    is_activity = merged.get("kind") == "activity"
    keys = [] if is_activity else ["weight"]
    if is_activity or any(map(own.get, ENDINGS)):
        keys += ENDINGS
    if merged.get("time") is False:
        keys += ["time" if is_activity else "snapshots"]
    if (own.get("path") or own.get("table")) and not is_database(merged.get("path")):
        keys += ["path", "table"]
    return keys
