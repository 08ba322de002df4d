"""The comparisons of two relations: where they overlap, and which comes first."""

from collections.abc import Iterator

from coevo_spark.citation import references
from coevo_spark.citation.account import Account
from coevo_spark.report.words import counted
from coevo_spark.timeline.duration import duration


def sentences(account: Account) -> Iterator[str]:
    if account.rows("network_overlap", "expected"):
        yield (
            "In the whole network, we compared the share of events between tied people with the "
            "share expected if each period's senders and receivers were matched at random."
        )
    if profile := account.rows("tie_profile", "control_rate"):
        changes = [name for name in ("start", "end") if any(r["change"] == name for r in profile)]
        reach = counted(max(abs(row["offset"]) for row in profile), "period")
        yield (
            f"We followed two people's events for up to {reach} around the {' or '.join(changes)} "
            "of their tie, beside control pairs whose tie did not change on those dates."
        )
    yield from _between_two_people(account)
    yield from _in_communities(account)


def _between_two_people(account: Account) -> Iterator[str]:
    if not (tests := account.rows("pair_lead", "p_value")):
        return
    windows = sorted({row["within_seconds"] for row in account.rows("pair_order")})
    yield (
        "To tell which relation comes first between the same two people, we put each pair's "
        "events of two relations in order of time, and counted how often either came directly "
        f"before the other, within windows from {duration(windows[0])} to {duration(windows[-1])}. "
        "We compared that share with the one expected from the relations' trends and their daily "
        "and weekly rhythms, with errors clustered by pair, by person and by stretch of time. A "
        f"lead had to exceed that by one percentage point {_level(account, len(tests))}."
    )


def _in_communities(account: Account) -> Iterator[str]:
    if not (tests := account.rows("lead_lag", "p_value")):
        return
    lags = counted(account.study["lead_lag"]["max_lag"], "period")
    yield (
        "To tell which relation comes first inside communities, we removed the common calendar and "
        "slow drift from each community's series of links, and compared the correlation of two "
        f"relations at lags of up to {lags} with that at the reverse lag. A lead had to hold "
        f"{_level(account, len(tests), 'lags')}."
    )


def _level(account: Account, tests: int, tried: str = "windows") -> str:
    level = f"at α = {account.study['lead_lag']['alpha']:g}, after correction for the {tried} tried"
    if tests == 1:
        return level
    return f"{level} and for the number of comparisons {account.cite(references.HOLM)}"
