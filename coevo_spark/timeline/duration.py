"""A length of time in words."""

_DAY = 86_400
_UNITS = (
    ("year", 365.25 * _DAY, 360 * _DAY),
    ("month", 30.44 * _DAY, 60 * _DAY),
    ("day", _DAY, _DAY),
    ("hour", 3_600, 3_600),
    ("minute", 60, 60),
)
"""Each with its length, and the shortest time that is given in it."""


def duration(seconds: float) -> str:
    """In the largest unit that suits it, to two digits."""
    unit, length = next(
        ((unit, length) for unit, length, least in _UNITS if seconds >= least), ("second", 1)
    )
    amount = seconds / length
    text = f"{amount:.0f}" if amount >= 10 else f"{amount:.2g}"
    return f"{text} {unit}" + ("" if text == "1" else "s")
