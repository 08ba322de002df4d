"""A model's odds ratio for one term, as a sentence."""

import math

from coevo_spark.analyses.nouns import tie_of
from coevo_spark.analyses.predictors.terms import OF_ATTRIBUTES
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.predictions import COUNTS, ratio


def in_a_sentence(data: ReportData, row: Row) -> str:
    value, who, of = ratio(row), _who(data, row), row["of"] or ""
    if row["term"] == "value" and 0 < abs(row["estimate"]) < 0.05:
        # For one coin or one point, even a strong effect would read as 1.00.
        units = 10 ** math.ceil(math.log10(0.05 / abs(row["estimate"])))
        value, who = (
            math.exp(units * row["estimate"]),
            f"with {units:,} units more of {row['source']}",
        )
    is_amount = row["term"] in (*COUNTS, "inside_share")
    last, first = (
        (f"{who}, rather than none", f"{who}, rather than none,") if is_amount else (who, who)
    )
    # Between two candidates for one link, the ratio of the odds is that of the chances too.
    chosen = f"is {_times(value)} as likely to go to someone {last}."
    odds = f"has {_times(value)} the odds of"
    return {
        "link": f"A person's next {tie_of(of, 'link')} {chosen}",
        "start": f"A person's next {tie_of(of)} {chosen}",
        "end": f"A person's {tie_of(of)} {odds} ending if it is to someone {last}.",
        "quit": f"Someone {first} {odds} quitting.",
        "leave": f"Someone {first} {odds} leaving their community of {of}.",
    }[row["outcome"]]


def _times(value: float) -> str:
    """To two digits, and to three where those would hide how far it is from 1."""
    if value >= 9.95:
        return f"{float(f'{value:.2g}'):,.0f} times"
    return f"{value:#.{3 if 1 <= value < 1.15 else 2}g} times"


def _who(data: ReportData, row: Row) -> str:
    """To follow "someone". In a term for pairs, "they" is the sender."""
    term, source = row["term"], row["source"]
    if term in OF_ATTRIBUTES:
        return {
            "same": f"with the same {source}",
            "value": f"with one unit more of {source}",
            "missing": f"with no value for {source}",
        }[term]
    relation, partner = data.relations[source], tie_of(source, "partner")
    noun = "tie" if relation["kind"] == "state" else "link"
    link = tie_of(source, noun)
    a_link = f"a {noun} in {source}"  # since the name could call for "an"
    if relation["kind"] == "state":
        own = {
            "forward": f"{'to' if relation['directed'] else 'with'} whom they have {a_link}",
            "backward": f"who has {a_link} to them",
            "sent": f"with one {'outgoing ' * relation['directed']}{link}",
            "received": f"with one incoming {link}",
        }
    elif relation["directed"]:
        own = {
            "forward": f"to whom they recently sent {a_link}",
            "backward": f"who recently sent them {a_link}",
            "sent": f"who recently sent one {link}",
            "received": f"who recently received one {link}",
        }
    else:
        own = {
            "forward": f"with whom they recently had {a_link}",
            "sent": f"who recently had one {link}",
        }
    return (
        own
        | {
            "shared_partners": f"with whom they share one {partner}",
            "popularity": f"who has one {partner}",
            "partners_quit": f"with one {partner} who has quit",
            "inside_share": f"with all their {tie_of(source, noun + 's')} inside their community",
        }
    )[term]
