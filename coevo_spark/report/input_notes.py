"""What run.json says of the input that bears on the results. Older folders lack these keys."""

from collections.abc import Mapping, Sequence
from typing import Any

from coevo_spark.report.words import counted, listed, moment, printable

Info = Mapping[str, Any]


def unobserved(info: Info) -> dict[str, list[list[int]]]:
    """By relation: the first and last period of each stretch in which it was not recorded."""
    return _of_times(info, "unobserved")


def static(info: Info) -> dict[str, str]:
    """By state: the reason why it has no changes to measure."""
    return _of_times(info, "static")


def separate(info: Info) -> list[str]:
    """The relations that share no node with any other."""
    return list(info.get("separate", ()))


def input_notes(info: Info, periods: Sequence[Info], names: Mapping[str, str]) -> list[str]:
    """`periods` holds that table's rows in order, and `names` each relation's shown name."""
    notes = [
        *(
            f"{names[name]} was not observed in {_stretches(ranges, periods)}. "
            "Its measures are null there, and count in no mean or test."
            for name, ranges in unobserved(info).items()
        ),
        *(
            f"There are no slopes, events or leads for {names[name]}: {reason}."
            for name, reason in static(info).items()
        ),
        *(
            f"{names[name]} shares no node with any other relation, so it is compared with none."
            for name in separate(info)
        ),
        *info.get("notices", ()),
    ]
    return list(map(printable, notes))


def _of_times(info: Info, key: str) -> dict[str, Any]:
    return {name: times[key] for name, times in info.get("times", {}).items() if times.get(key)}


def _stretches(ranges: list[list[int]], periods: Sequence[Info]) -> str:
    def span(first: int, last: int) -> str:
        if periods[first]["start"] is None:
            return f"period {first}" if first == last else f"periods {first} to {last}"
        return f"from {moment(periods[first]['start'])} until {moment(periods[last]['end'])}"

    count = sum(last - first + 1 for first, last in ranges)
    return f"{counted(count, 'period')} ({listed(span(*ends) for ends in ranges)})"
