"""A row of `pair_lead` in plain words."""

from collections.abc import Mapping
from typing import Any

from coevo_spark.analyses.nouns import links_of, tie_of
from coevo_spark.timeline.duration import duration


def verdict(row: Mapping[str, Any]) -> str:
    """What the row says about the order of two kinds of event between the same two people."""
    row = {name: value if value == value else None for name, value in row.items()}  # pandas' NaN
    a, b = (events_of(row[side], row[f"{side}_change"]) for side in "ab")
    if row["reason"]:
        return f"No verdict on {a} and {b}: {row['reason']}."
    if not row["leader"]:
        return (
            f"Between the same two people, neither {a} nor {b} were found to come first "
            f"({_certainty(row)})."
        )
    return (
        f"Between the same two people, {lead(row)}. {evidence(row)} "
        "This is order in time, not cause."
    )


def lead(row: Mapping[str, Any]) -> str:
    """The order in a row that has a leader, as a clause."""
    first, second = _in_order(row)
    if _leaders_share(row, "a_first") <= 0.5:
        return f"{first} come before {second} more often than the calendar explains"
    return f"{first} tend to come before {second}"


def evidence(row: Mapping[str, Any], opening: str = "Where one follows the other") -> str:
    """The numbers behind a row that has a leader, as sentences."""
    first, second = _in_order(row)
    share, expected = (_leaders_share(row, column) for column in ("a_first", "expected"))
    sentences = [
        f"{opening} within {duration(row['within_seconds'])}, {first} are first "
        f"in {share:.1%} of {int(row['steps']):,} cases, typically by "
        f"{duration(row['median_gap_seconds'])}, against {expected:.1%} by chance "
        f"({_certainty(row)}).",
        _meaning_for_ties(row, *leader_first(row)),
    ]
    if row["reversed_within_seconds"]:
        sentences.append(
            f"Within {duration(row['reversed_within_seconds'])} the order is the reverse: there, "
            f"{second} are first more often than by chance."
        )
    return " ".join(filter(None, sentences))


def strength(row: Mapping[str, Any]) -> float:
    """How far the leader is ahead of chance, on the scale of a fair coin's standard deviation."""
    return round(abs(row["a_first"] - row["expected"]) * row["steps"] ** 0.5, 6)


def leader_first(row: Mapping[str, Any]) -> str:
    """The sides "ab", or "ba" if b is the leader."""
    return "ba" if row["leader"] == row["b"] else "ab"


def events_of(relation: str, change: str | None) -> str:
    """A kind of event, in the plural."""
    return f"{change}s of {tie_of(relation, 'ties')}" if change else links_of(relation)


def _in_order(row: Mapping[str, Any]) -> list[str]:
    return [events_of(row[side], row[f"{side}_change"]) for side in leader_first(row)]


def _leaders_share(row: Mapping[str, Any], column: str) -> float:
    return row[column] if row["leader"] == row["a"] else 1 - row[column]


def _certainty(row: Mapping[str, Any]) -> str:
    p = row["p_adjusted"]
    return f"{int(row['pairs']):,} pairs; adjusted p " + ("< 0.001" if p < 0.001 else f"= {p:.2g}")


def _meaning_for_ties(row: Mapping[str, Any], first: str, second: str) -> str | None:
    if bool(row[f"{first}_change"]) == bool(row[f"{second}_change"]):
        return None
    tie, links = (first, second) if row[f"{first}_change"] else (second, first)
    more, less = ("after", "before") if tie == first else ("before", "after")
    return (
        f"That is, the two have more {events_of(row[links], None)} {more} their {tie_of(row[tie])} "
        f"{row[f'{tie}_change']}s than {less}."
    )
