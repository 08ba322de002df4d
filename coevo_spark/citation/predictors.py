"""The models of what predicts a link, a tie or a leaving."""

from collections.abc import Iterator

from coevo_spark.citation import references
from coevo_spark.citation.account import Account, all_of
from coevo_spark.timeline.length import PeriodLength

_OUTCOMES = {
    "link": "who receives an event of {}",
    "start": "who receives a new tie of {}",
    "end": "which ties of {} end",
    "quit": "who quits",
    "leave": "who leaves a community of {}",
}
_TERMS = {
    "forward": "a link from sender to receiver",
    "backward": "a link in the other direction",
    "shared_partners": "shared partners",
    "popularity": "the receiver's number of partners",
    "same": "equal categories",
    "value": "numeric attributes",
    "missing": "whether such a number was missing",
    "sent": "links sent",
    "received": "links received",
    "partners_quit": "partners who had quit",
    "inside_share": "the share of links inside the community",
}


def sentences(account: Account) -> Iterator[str]:
    if not (fitted := account.rows("predictors", "estimate")):
        return
    keys, outcomes = account.study["predictors"], {row["outcome"] for row in fitted}
    modelled = (
        phrase.format(all_of(sorted({row["of"] or "" for row in fitted if row["outcome"] == name})))
        for name, phrase in _OUTCOMES.items()
        if name in outcomes
    )
    yield (
        f"We fitted conditional logit models {account.cite(references.MCFADDEN)} of "
        f"{'; '.join(modelled)}. Their errors were clustered by person."
    )
    if outcomes & {"link", "start"}:
        others = (
            "people with a recent event or a tie" if keys["candidates"] == "active" else "people"
        )
        yield (
            f"Each receiver was compared with other {others} at that instant, as in the choice "
            f"step of a dynamic network actor model {account.cite(references.STADTFELD)}. These "
            f"models' errors also allowed for pairs that share a person "
            f"{account.cite(references.ARONOW)}."
        )
    terms = {row["term"] for row in fitted}
    memory = PeriodLength.parse(keys["memory"]).in_words() if keys["memory"] else None
    memory = memory or account.period.in_words(4)
    yield (
        f"The terms were {all_of(phrase for name, phrase in _TERMS.items() if name in terms)}. "
        f"All came from before the outcome, and an event counted for {memory}."
    )
    if "quit" in outcomes or "partners_quit" in terms:
        silence = PeriodLength.parse(keys["silence"]).in_words() if keys["silence"] else memory
        yield f"A person had quit after sending nothing for {silence}."
    yield (
        "Where cases or controls were many, we fitted a random sample of them (seed "
        f"{account.study['seed']}). Cases with no control were left out."
    )
    yield f"P-values were corrected for the number of terms {account.cite(references.HOLM)}."
    if account.rows("model_checks", "auc"):
        yield (
            "We checked the models by fitting them to the first two thirds of the time, and "
            "scoring the rest by the area under the ROC curve."
        )
