"""An answer in plain sentences."""

from dataclasses import dataclass, field

_MOST_SENTENCES = 3


@dataclass(frozen=True)
class Answer:
    headline: str
    details: list[str] = field(default_factory=list)


def first_few(sentences: list[str], what: str) -> list[str]:
    more = len(sentences) - _MOST_SENTENCES
    if more <= 1:
        return sentences
    return [*sentences[:_MOST_SENTENCES], f"{more} more {what} are not listed here."]
