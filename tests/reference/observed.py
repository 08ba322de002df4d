"""In which periods each relation was observed, and whether a state changes at all."""

from dataclasses import replace
from datetime import datetime, timedelta

from tests.reference.rows import instant, wall_clock
from tests.reference.window import period_edge, study_zone


def unobserved_stretches(relation, window, settings):
    zone = study_zone(settings)
    gaps = [
        [instant(datetime.fromisoformat(edge), zone) for edge in gap]
        for gap in relation.options.get("gaps", [])
    ]
    if relation.is_state:
        return gaps

    def length(start, end):
        return end - start - overlap(gaps, start, end)

    first = min(link.time for link in relation.links)
    last = max(link.time_end for link in relation.links)
    return gaps + [
        (start, end)
        for start, end in ((window.start, first), (last, window.end))
        if period_edge(wall_clock(start, zone), 1, settings) <= wall_clock(end, zone)
        and len(relation.links) * (length(start, end) / length(first, last)) >= 20
    ]


def overlap(stretches, start, end):
    """The tests' stretches do not overlap one another."""
    return sum((max(min(b, end) - max(a, start), timedelta()) for a, b in stretches), timedelta())


def observed_window(relation, window, settings):
    """The window with only the periods in which the relation was observed."""
    stretches = unobserved_stretches(relation, window, settings)
    periods = [
        period
        for period in window.periods
        if 10 * overlap(stretches, period.start, period.close) <= period.close - period.start
    ]
    return replace(window, periods=periods)


def is_static(relation, window):
    moments = [moment for link in relation.links for moment in (link.time, link.until) if moment]
    return relation.is_state and not any(window.start <= moment < window.end for moment in moments)


def null_unless_observed(rows, seen, keys):
    numbers = {period.number for period in seen.periods}
    return [
        row if row["period"] in numbers else {key: row[key] if key in keys else None for key in row}
        for row in rows
    ]
