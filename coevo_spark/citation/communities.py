"""How the fixed communities were found, judged and measured."""

from collections.abc import Iterator
from datetime import datetime

from coevo_spark.citation import references
from coevo_spark.citation.account import Account, Row, all_of
from coevo_spark.report.words import counted, moment


def sentences(account: Account) -> Iterator[str]:
    keys = account.study["communities"]
    bases = {name: own for name, own in account.study["relations"].items() if own["detect"]}
    if bases:
        yield from _detection(account, bases)
    if groups := account.study["groups"]:
        yield f"We took the groups in {all_of(groups)} as given."
    if bases or groups:
        yield f"Communities of fewer than {keys['size_groups'][0]} members were dropped."
    yield from _cohesion(account)
    yield from _measures(account)


def method_phrase(account: Account, method: str) -> str:
    keys = account.study["communities"]
    if method == "cnm":
        return f"greedy modularity maximisation {account.cite(references.CLAUSET)}"
    if method == "cpm":
        return f"clique percolation with k = {keys['k']} {account.cite(references.PALLA)}"
    if method != "leiden":
        return f"the method “{method}”"
    leiden = f"the Leiden algorithm {account.cite(references.TRAAG)}"
    if keys["resolution"] != "auto":
        return f"{leiden} at resolution {keys['resolution']}"
    return f"{leiden} at a resolution estimated from each graph {account.cite(references.NEWMAN)}"


def _detection(account: Account, bases: dict[str, Row]) -> Iterator[str]:
    keys = account.study["communities"]
    yield (
        f"We sought communities in {'each of ' if len(bases) > 1 else ''}{all_of(bases)} by "
        f"{all_of(method_phrase(account, method) for method in keys['methods'])}."
    )
    by_rule: dict[str, list[str]] = {}
    for name, own in bases.items():
        by_rule.setdefault(_pair_rule(own), []).append(name)
    rules = ", or ".join(f"{rule} ({', '.join(names)})" for rule, names in by_rule.items())
    yield f"Each graph was undirected and unweighted, and joined the pairs with {rules}."
    if "leiden" in keys["methods"]:
        used = {
            row["basis"]: row["resolution"]
            for row in account.rows("sets", "resolution")
            if row["method"] == "leiden"
        }
        if keys["resolution"] == "auto" and used:
            values = (f"{used[name]:g} for {name}" for name in bases if name in used)
            yield f"The resolution was {all_of(values)}."
        yield f"The random seed was {account.study['seed']}."


def _pair_rule(keys: Row) -> str:
    rule = f"at least {counted(keys['min_links'], 'link')}"
    if keys["detect_at"]:
        rule += f" before {moment(datetime.fromisoformat(keys['detect_at']))}"
    if keys["until"] or keys["action"] or keys.get("snapshots"):
        rule += f" whose tie still held {'then' if keys['detect_at'] else 'at the end'}"
    return rule


def _cohesion(account: Account) -> Iterator[str]:
    judged = {row["method"] for row in account.rows("cohesion", "inside")}
    chance = "with the share expected if the pairs' ends were matched at random"
    if judged - {"given", "tracked"}:
        yield (
            "To judge the communities, we hid a tenth of all pairs (and further tenths in turn in "
            f"small graphs; seed {account.study['seed']}), detected again without them, and "
            f"compared the share of hidden pairs that fell inside a community {chance}."
        )
    if "given" in judged:
        yield f"For given groups, we compared the share of all pairs inside a group {chance}."


def _measures(account: Account) -> Iterator[str]:
    if not any(row["communities"] for row in account.rows("sets")):
        return
    measures = ["the density of each relation's links", "the ratio of outward to inner links"]
    if len({keys["kind"] for keys in account.study["relations"].values()}) == 2:
        measures.append("the share of events that ran along ties")
    yield (
        f"In each community and period we measured {all_of(measures)} "
        f"{account.cite(references.SINGHAL)}."
    )
    if account.rows("event_counts", "share"):
        keys = account.study["events"]
        has_state = any(own["kind"] == "state" for own in account.study["relations"].values())
        ties = "number" if keys["state_signal"] == "level" else "change in the number"
        yield (
            "A period counted as a jump or a drop where a community's inner links"
            f"{f' (for ties, the {ties} in force)' if has_state else ''} lay more than λ standard "
            f"deviations from their mean, for λ = {all_of(map(str, keys['thresholds']))}."
        )
