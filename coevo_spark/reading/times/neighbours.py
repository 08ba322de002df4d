"""Finds a file whose dates fit among those of the other files only with day and month swapped."""

from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from statistics import median

_WEEK = 7


def out_of_line(days: dict[int, set[int]], swapped: dict[int, set[int]]) -> list[int]:
    """Both hold day numbers by file. `swapped` has only the files that can be read both ways."""
    certain = [own for file, own in days.items() if file not in swapped]
    holders = Counter(day for own in days.values() for day in own)
    calendar = sorted(holders)
    if not certain or len(calendar) < 2:
        return []
    near = max(_WEEK, 3 * median(later - earlier for earlier, later in pairwise(calendar)))
    widest = max(map(_span, certain))
    overlap = sum(map(len, certain)) / len(set().union(*certain))

    def is_odd(own: set[int], other: set[int]) -> bool:
        rest = [day for day in calendar if holders[day] > (day in own)]
        fills_a_hole = 2 * len(other.intersection(rest)) <= len(other)
        fits = _span(other) <= _span(own) and min(_distance(day, rest) for day in other) <= near
        if not fits or not (fills_a_hole or overlap > 1.5):
            return False
        is_far = max(_distance(day, rest) for day in own) > near
        is_scattered = _span(own) > 2 * max(widest, _span(other)) + _WEEK
        is_taken = overlap == 1 and own <= set(rest) and rest[0] < min(other) < rest[-1]
        return is_far or is_scattered or is_taken

    return [f for f, other in swapped.items() if other != days[f] and is_odd(days[f], other)]


def _span(days: set[int]) -> int:
    return max(days) - min(days)


def _distance(day: int, calendar: list[int]) -> int:
    index = bisect_left(calendar, day)
    return min(abs(day - other) for other in calendar[max(index - 1, 0) : index + 1])
