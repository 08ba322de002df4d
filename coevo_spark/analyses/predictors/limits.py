"""The sizes that bound the work, whatever the size of the log."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    all_rows: int = 400_000
    """A model of receivers uses all cases and candidates if they make at most so many rows."""
    events: int = 5_000
    """Else it samples so many cases,"""
    contacts: int = 20
    """and for each about so many controls from each circle around the sender."""
    go_betweens: int = 6
    """The contacts through whom the circle two steps away is found."""
    ties: tuple[int, int] = (10_000, 40_000)
    """The most cases and controls of `end`."""
    people: tuple[int, int] = (20_000, 60_000)
    """The most cases and controls of `quit` and `leave`."""
    busy: int = 100
    """Nobody goes through the partners of a person with more spans than this, if there is
    another way. It changes no result."""
    hub: int = 1_000
    """A sender with more partners at a time gets controls from the whole population alone."""

    def events_among(self, relations: int) -> int:
        """Both the models and their terms grow with the relations, so many share a budget."""
        return max(self.events // 10, min(self.events, 16 * self.events // relations**2))
