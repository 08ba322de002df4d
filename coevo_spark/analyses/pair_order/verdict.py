"""A row of `pair_lead` in plain words. Standard library only."""

from collections.abc import Mapping
from typing import Any

_DAY = 86_400
_UNITS = (
    ("year", 365.25 * _DAY, 360 * _DAY),
    ("month", 30.44 * _DAY, 60 * _DAY),
    ("day", _DAY, _DAY),
    ("hour", 3_600, 3_600),
    ("minute", 60, 60),
)
"""Each with its length, and the shortest time that is given in it."""


def verdict(row: Mapping[str, Any]) -> str:
    """What the row says about the order of two kinds of event between the same two people."""
    row = {name: value if value == value else None for name, value in row.items()}  # pandas' NaN
    a, b = (events_of(row[side], row[f"{side}_change"]) for side in "ab")
    if row["reason"]:
        return f"No verdict on {a} and {b}: {row['reason']}."
    p = row["p_adjusted"]
    evidence = f"{int(row['pairs']):,} pairs; adjusted p " + (
        "< 0.001" if p < 0.001 else f"= {p:.2g}"
    )
    if not row["leader"]:
        return (
            f"Between the same two people, neither {a} nor {b} were found to come first "
            f"({evidence})."
        )
    a_leads = row["leader"] == row["a"]
    first, second = (a, b) if a_leads else (b, a)
    share, expected = (row[name] if a_leads else 1 - row[name] for name in ("a_first", "expected"))
    lead = f"tend to come before {second}"
    if share <= 0.5:
        lead = f"come before {second} more often than the calendar explains"
    sentences = [
        f"Between the same two people, {first} {lead}.",
        f"Where one follows the other within {duration(row['within_seconds'])}, {first} are first "
        f"in {_percent(share)} of {int(row['steps']):,} steps, typically by "
        f"{duration(row['median_gap_seconds'])}, against {_percent(expected)} by chance "
        f"({evidence}).",
        _meaning_for_ties(row, *("ab" if a_leads else "ba")),
    ]
    if row["reversed_within_seconds"]:
        sentences.append(
            f"Within {duration(row['reversed_within_seconds'])} the order is the reverse: there, "
            f"{second} are first more often than by chance."
        )
    return " ".join(filter(None, [*sentences, "This is order in time, not cause."]))


def events_of(relation: str, change: str | None) -> str:
    """A kind of event, in the plural."""
    return f"{change}s of {relation} ties" if change else f"{relation} links"


def duration(seconds: float) -> str:
    """In the largest unit that suits it, to two digits."""
    unit, length = next(
        ((unit, length) for unit, length, least in _UNITS if seconds >= least), ("second", 1)
    )
    amount = seconds / length
    text = f"{amount:.0f}" if amount >= 10 else f"{amount:.2g}"
    return f"{text} {unit}" + ("" if text == "1" else "s")


def _meaning_for_ties(row: Mapping[str, Any], first: str, second: str) -> str | None:
    if bool(row[f"{first}_change"]) == bool(row[f"{second}_change"]):
        return None
    tie, links = (first, second) if row[f"{first}_change"] else (second, first)
    more, less = ("after", "before") if tie == first else ("before", "after")
    return (
        f"That is, the two have more {events_of(row[links], None)} {more} their {row[tie]} tie "
        f"{row[f'{tie}_change']}s than {less}."
    )


def _percent(share: float) -> str:
    return f"{share:.1%}"
