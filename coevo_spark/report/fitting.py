"""A text that keeps what matters most within a number of lines."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Part:
    lines: list[str]
    rank: int
    """Lower ranks get their room first."""


@dataclass(frozen=True)
class Section:
    title: list[str]
    """It is shown only above some part."""
    parts: list[Part]


def fitted(sections: list[Section], most: int, if_cut: str) -> str:
    """A part is kept whole or not at all, and only after those before it in its section.

    `if_cut` is the last line of a text that lacks a part.
    """
    parts = [(part, section) for section in sections for part in section.parts]
    if len(whole := _lines(sections, {part for part, _ in parts})) <= most:
        return "\n".join(whole)
    kept: set[Part] = set()
    for part, section in sorted(parts, key=lambda pair: pair[0].rank):
        before = section.parts[: section.parts.index(part)]
        if kept.issuperset(before) and len(_lines(sections, kept | {part})) < most:
            kept.add(part)
    return "\n".join([*_lines(sections, kept), if_cut])


def _lines(sections: list[Section], kept: set[Part]) -> list[str]:
    lines = []
    for section in sections:
        if own := [line for part in section.parts if part in kept for line in part.lines]:
            lines += ["", *section.title, *own]
    return lines[1:]
