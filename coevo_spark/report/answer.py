"""An answer in plain sentences."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Answer:
    headline: str
    details: list[str] = field(default_factory=list)
    background: list[str] = field(default_factory=list)
    """What was tried and found nothing, and the like. It is folded away, and not printed."""


def first_few(sentences: list[str], what: str, most: int = 3) -> list[str]:
    more = len(sentences) - most
    if more <= 1:
        return sentences
    return [*sentences[:most], f"{more} more {what} are not listed here."]
