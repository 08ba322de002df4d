"""What run.json says of the input that bears on the results. Older folders lack these keys."""

from collections.abc import Mapping
from typing import Any

from coevo_spark.report.words import printable

Info = Mapping[str, Any]


def unobserved(info: Info) -> dict[str, list[list[int]]]:
    """By relation: the first and last period of each stretch in which it was not recorded."""
    return _of_times(info, "unobserved")


def static(info: Info) -> dict[str, str]:
    """By relation: the reason why it has no changes to measure."""
    return _of_times(info, "static")


def separate(info: Info) -> list[str]:
    """The relations that share no node with any other."""
    return list(info.get("separate", ()))


def input_notes(info: Info, names: Mapping[str, str]) -> list[str]:
    """`names` gives each relation's shown name."""
    notes = [
        *info.get("notices", ()),
        *(
            f"Since {reason}, it has no slopes, events or leads."
            for reason in static(info).values()
        ),
        *(
            f"{names[name]} shares no node with any other relation, so it is compared with none."
            for name in separate(info)
        ),
    ]
    return list(map(printable, notes))


def _of_times(info: Info, key: str) -> dict[str, Any]:
    return {name: times[key] for name, times in info.get("times", {}).items() if times.get(key)}
