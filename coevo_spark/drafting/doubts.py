"""Whether the likeliest ends are sure enough to be written down, or must be asked for."""

import re

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.ends import FEW_ROWS, Ends, is_named_time, may_hold_ids
from coevo_spark.drafting.sections import Line, Question
from coevo_spark.errors import CoevoError, examples


def refuse_matrix(label: str, columns: list[Column]) -> None:
    """Its columns share their few values, and would pass for ends."""
    rows, cells = len(columns[0]), columns[1:]
    is_square = rows >= 8 and abs(len(columns) - rows) <= 2
    if is_square and all(len(column.known_numbers) >= column.filled.sum() - 1 for column in cells):
        raise CoevoError(
            f"{label} seems to be a matrix, with a row and a column for each person. Save it with "
            "one row for each link: its sender, its receiver and, if it has one, its time."
        )


def end_lines(ranked: list[Ends], columns: list[Column], remarks: str) -> list[Line]:
    """`remarks` are the comments at the top of the file."""
    if not ranked:
        return unknown_ends(columns)
    ends = ranked[0]
    src, dst = ends.src, ends.dst
    evidence = (
        f"{ends.shared:,} of {len(ends.nodes):,} ids are in both {src.name!r} and {dst.name!r}"
    )
    if doubt := _doubt(ranked, columns, remarks):
        ask = "Which column holds a link's"
        lines = [
            Line(
                "src", Question(f"{doubt} {ask} sender? The likeliest is {src.name!r}."), evidence
            ),
            Line("dst", Question(f"{ask} receiver? The likeliest is {dst.name!r}.")),
        ]
    else:
        lines = [Line("src", src.name, evidence), Line("dst", dst.name, f"such as {dst.shown()}")]
    if ends.split:
        lists = examples((cell[:40] for cell in dst.given if ends.split in cell), 1)
        lines.append(Line("split", ends.split, f"cells such as {lists} list several ids"))
    return lines


def unknown_ends(columns: list[Column]) -> list[Line]:
    names = examples((column.name for column in columns), 15)
    return [
        Line("src", Question(f"No two columns share ids. Which of {names} holds a link's sender?")),
        Line("dst", Question("Which column holds a link's receiver?")),
    ]


def _doubt(ranked: list[Ends], columns: list[Column], remarks: str) -> str | None:
    ends, *others = ranked
    src, dst = ends.src, ends.dst
    both = f"{src.name!r} and {dst.name!r}"
    is_two_mode = src.says(words.THING) != dst.says(words.THING) and not ends.have_roles
    if is_two_mode or re.search(r"^%\s*bip", remarks):
        return f"{both} seem to hold two kinds of things, but a link joins two of one kind."
    if _are_nominations(ranked):
        return f"{both} seem to list receivers side by side, but a relation reads one such column."
    if not ends.rank[0]:
        is_all = len([each for each in ranked if not _has_time(each)]) == 1 and not _has_time(ends)
        is_tiny = len(src) < FEW_ROWS
        is_all = is_all or (is_tiny and not src.hint and [src, dst] == columns[:2])
        if not ends.overlap and not (is_tiny and (is_all or ends.are_named)):
            return "No two columns share many ids, as the ends of links among people would."
        if not (is_all or ends.are_named):
            return f"{both} share values, but one of them looks like a time or a row's number."
        return None
    if not ends.are_named and len(src) >= 5 * FEW_ROWS:
        most = max(len(each.ids) for each in columns if may_hold_ids(each))
        is_weak = ends.shared < 0.05 * len(ends.nodes) or (ends.shared < 5 and most > 20)
        if is_weak or ends.are_amounts or src.says(words.MEASURE) or dst.says(words.MEASURE):
            return f"{both} share values, but perhaps by accident."
    if not ends.have_roles and dst.says(words.EARLIER) and not src.says(words.EARLIER):
        return f"A move would run from {dst.name!r} to {src.name!r}, and a reply the other way."
    for other in others:
        is_close = other.rank[0] and other.rank[1] > 0.75 * ends.rank[1]
        # Amounts such as flow1 and flow2 share many values too.
        is_before = columns.index(other.dst) < min(columns.index(src), columns.index(dst))
        is_like_ids = other.rank[0] and other.shared >= max(15, 0.5 * len(other.nodes))
        is_amount = src.is_numeric and not src.says(words.ID | words.PERSON) and not ends.have_roles
        is_close = is_close or (is_before and is_like_ids and is_amount)
        if is_close and len(src) >= FEW_ROWS and not _are_same_people(ends, other):
            return f"{other.src.name!r} and {other.dst.name!r} share about as many ids as {both}."
    return None


def _are_nominations(ranked: list[Ends]) -> bool:
    """As in id, friend1, friend2, friend3."""

    def family(column: Column) -> str:
        return re.sub("[0-9]+", "", column.hint)

    ends, *others = ranked
    if not family(ends.src) or family(ends.src) != family(ends.dst):
        return False
    return any(
        other.shared >= 0.5 * ends.shared
        and other.overlap
        and (other.src in (ends.src, ends.dst)) != (other.dst in (ends.src, ends.dst))
        and (family(other.src) == family(other.dst) or ends.src.says(words.RECEIVER))
        for other in others
    )


def _are_same_people(ends: Ends, other: Ends) -> bool:
    """As ids and names are."""
    ids, names = (np.concatenate(each.numbered) for each in (ends, other))
    people = len(np.unique(ids))
    if len(ids) - people >= 3 and np.unique([ids, names], axis=1).shape[1] <= 1.02 * people:
        return True
    return all(
        any(column is own or column.follows_from(own) for own in (ends.src, ends.dst))
        for column in (other.src, other.dst)
    )


def _has_time(ends: Ends) -> bool:
    return any(is_named_time(each) or each.holds_epochs for each in (ends.src, ends.dst))
