"""An answer in plain sentences."""

from dataclasses import dataclass, field

from coevo_spark.report.words import counted

HEADLINE_ROOM = 360
"""The characters of a headline that the page and the printed summary show at first sight."""
CANNOT_TELL = "these data cannot tell"


@dataclass(frozen=True)
class Answer:
    headline: str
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


def leads_within(room: int, opening: str, leads: list[str]) -> str:
    """A sentence with as many of the leads as fit, but at least one. It counts the others."""
    for told in range(len(leads), 0, -1):
        text = f"{opening}, {'; '.join(leads[:told])}."
        if more := len(leads) - told:
            text += f" There {'is' if more == 1 else 'are'} {counted(more, 'more such lead')}."
        if len(text) <= room:
            break
    return text
