"""An answer in plain sentences."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Answer:
    headline: str
    """The page and the printed summary show about 350 characters of it at first sight."""
    details: list[str] = field(default_factory=list)
    """The most telling first. The page folds them away, and as many are printed as there is room
    for."""
    background: list[str] = field(default_factory=list)
    """What was tried and found nothing, and the like. It is never printed."""
    views: dict[str, dict[str, str]] = field(default_factory=dict)
    """By figure: the shared controls that its link sets, to show what the headline speaks of."""


def first_few(sentences: list[str], what: str, most: int = 3) -> list[str]:
    more = len(sentences) - most
    if more <= 1:
        return sentences
    return [*sentences[:most], f"{more} more {what} are not listed here."]
