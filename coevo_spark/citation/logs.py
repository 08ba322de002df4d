"""The software, the logs, and what was left out of them."""

from collections.abc import Iterator

from coevo_spark.citation.account import Account, Row, all_of
from coevo_spark.report.row_counts import left_out_counts
from coevo_spark.report.small_tables import periods_of
from coevo_spark.report.words import counted, moment

_LEFT_OUT = {
    "filtered": ("filtered row", "filtered rows"),
    "bad": ("unreadable row", "unreadable rows"),
    "repeated": ("repeated row", "repeated rows"),
    "self_links": ("link of a person to themselves", "links of people to themselves"),
    "outside_window": ("row outside the study's time", "rows outside the study's time"),
}


def sentences(account: Account) -> Iterator[str]:
    relations, rows = account.study["relations"], account.info["rows"]
    described = (f"{name} ({_kind(keys, rows[name])})" for name, keys in relations.items())
    yield (
        f"We used coevo-spark {account.info['versions']['coevo_spark']} to analyse "
        f"{counted(len(relations), 'relation')}: {all_of(described)}."
    )
    # A condition may name people, so it is never quoted.
    sources = relations | account.study["groups"]
    if filtered := [name for name, keys in sources.items() if keys["where"]]:
        yield f"The rows of {all_of(filtered)} were selected by a condition in the study file."
    totals, _ = left_out_counts(account.info)
    if left_out := [counted(count, *_LEFT_OUT[cause]) for cause, count in totals.items() if count]:
        yield f"We left out {all_of(left_out)}."
    if account.study.get("id_case") == "ignore":
        yield "Ids that differ only in case were taken for one person."
    yield from _periods(account)


def _kind(keys: Row, rows: Row) -> str:
    direction = "directed" if keys["directed"] else "undirected"
    kind = "lasting ties" if keys["kind"] == "state" else "events"
    weight = f" weighted by {keys['weight']}" if keys["weight"] else ""
    untimed = " with no times" if keys["time"] is False else ""
    return f"{direction} {kind}{weight}{untimed}, {counted(rows['kept'], 'row')}"


def _periods(account: Account) -> Iterator[str]:
    periods = periods_of(account.stored)
    if not periods:
        return
    first, last = periods[0]["start"], periods[-1]["end"]
    span = (
        f" from {moment(first)} until {moment(last)} ({account.study['timezone']})" if first else ""
    )
    yield (
        f"We divided the time{span} into {counted(len(periods), 'period')} of "
        f"{account.period.in_words()}."
    )
    if partial := sum(not period["complete"] for period in periods):
        yield f"Means and tests over periods leave out {counted(partial, 'incomplete period')}."
    if patchy := [name for name, times in account.info["times"].items() if times.get("unobserved")]:
        yield (
            f"Periods in which {all_of(patchy)} went unrecorded were treated as missing, "
            "not as zero."
        )
