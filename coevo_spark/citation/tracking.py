"""How communities and dated groups were followed through time."""

from collections.abc import Iterator

from coevo_spark.citation import references
from coevo_spark.citation.account import Account, all_of
from coevo_spark.citation.communities import method_phrase
from coevo_spark.report.words import counted


def sentences(account: Account) -> Iterator[str]:
    dated = [row for row in account.rows("sets", "steps") if row["steps"]]
    if tracked := [row["basis"] for row in dated if row["method"] == "tracked"]:
        yield from _tracked(account, [n for n in account.study["relations"] if n in tracked])
    if given := sorted(row["basis"] for row in dated if row["method"] == "given"):
        yield (
            f"We followed the groups in {all_of(given)} by their members at the close of each "
            "period. A group continued as long as it had members."
        )
    if dated:
        yield (
            "An end counted as a merger if over half of the members went to one other community, "
            "and a beginning as a split if over half of them came from one other."
        )
    if account.rows("change_summary", "p_value"):
        yield (
            "We tested the counts of such changes against those found where the pairs that differ "
            "between two steps were drawn at random, "
            f"at α = {account.study['lead_lag']['alpha']:g} and with a correction "
            f"for the number of tests {account.cite(references.HOLM)}."
        )


def _tracked(account: Account, names: list[str]) -> Iterator[str]:
    keys = account.study["tracking"]
    kinds = {account.study["relations"][name]["kind"] for name in names}
    graphs = {
        "activity": f"the events of the last {account.period.in_words(keys['window'])}",
        "state": "the ties in force at the step's close",
    }
    least = f", for pairs with at least {counted(keys['min_links'], 'link')}"
    yield (
        f"To follow communities through time, we detected them anew in {all_of(names)} in steps "
        f"of {account.period.in_words(keys['every'])}, by {method_phrase(account, keys['method'])}."
        f" Each step used {' or '.join(graphs[kind] for kind in sorted(kinds))}"
        f"{least if keys['min_links'] > 1 else ''}. A community continued where it and one of the "
        "next step were each other's largest overlap, and shared at least two members and half "
        "of the smaller."
    )
