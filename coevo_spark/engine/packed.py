"""Several whole numbers as one, since engines group and join far faster by a single key."""

from math import prod


class Packed:
    """Each column is given with the count of its values, which run from 0. The first may have any
    count, so give it 0."""

    def __init__(self, **counts: int) -> None:
        self._counts = counts
        sizes = list(counts.values())
        self._units = {name: prod(sizes[place + 1 :]) for place, name in enumerate(counts)}

    @property
    def number(self) -> str:
        """SQL for the one number, a long."""
        return " + ".join(f"{name} * {unit}L" for name, unit in self._units.items())

    def unpacked(self, number: str) -> list[str]:
        """SQL for each of the columns, from the column that holds the number."""
        return [
            f"{number} div {self._units[name]}L{f' % {count}' if count else ''} AS {name}"
            for name, count in self._counts.items()
        ]
