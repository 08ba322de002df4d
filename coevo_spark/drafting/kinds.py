"""Whether rows are instants or ties that last, and what ends a tie."""

from dataclasses import dataclass

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.actions import Action
from coevo_spark.drafting.ends import share
from coevo_spark.drafting.pairs import Pairs
from coevo_spark.drafting.sections import Line, Question
from coevo_spark.drafting.times import Times

_DAY = 86_400
WHICH_KIND = Question('Do its links last ("state"), or are they instants ("activity")?')


@dataclass(frozen=True)
class Kind:
    name: str | Question
    why: str
    ending: tuple[Line, ...] = ()

    @property
    def is_state(self) -> bool:
        return self.name == "state"


def kind_of(
    pairs: Pairs, times: Times, action: Action | None, hints: str, is_counted: bool, whole: Pairs
) -> Kind:
    """`hints` are the names of the relation and its columns. A counted row sums up several.

    `whole` are the pairs of all relations in the same log.
    """
    if not times.time and times.doubt:
        return Kind(WHICH_KIND, "with no times, it is a state")
    if not times.time:
        return Kind("state", "with no times, all links are there from the start")
    if action:
        return Kind("state", "rows start and end ties", tuple(action.lines()))
    lasts, passes = words.says(hints, words.STATE), words.says(hints, words.ACTIVITY)
    lasts, passes = lasts and not passes, passes and not lasts
    repeats = f"{share(pairs.repeated)} of the rows repeat a pair"
    rows = pairs.rows.index.to_numpy()
    is_ended = times.until and (
        times.until.says(words.END) or (pairs.repeated < 0.3 and not passes)
    )
    if is_ended and not _are_brief(pairs, times):
        return Kind("state", "a later time ends each tie", tuple(times.until_lines(rows)))
    # Sensors list who is near whom every few seconds, and those are contacts.
    if pairs.lists and pairs.repeated > 0.1 and (lasts or not pairs.are_sensed):
        why = lists_evidence(pairs)
        if lasts and pairs.lasting >= 0.2:
            return Kind("state", "the name says that ties last", (Line("snapshots", True, why),))
        if pairs.lasting >= 0.5 and len(pairs.distinct) >= 20 and not (passes or is_counted):
            question = Question(
                'Does each time list all ties that hold then ("state"), or what happened in its '
                'period ("activity")?'
            )
            follows = Question("Write true for a state, so that ties can end, and else false.")
            return Kind(question, why, (Line("snapshots", follows),))
    if is_counted and not lasts:
        return Kind("activity", f"a row counts links, and {repeats}")
    if lasts and pairs.repeated < 0.3:
        return Kind("state", f"{repeats}, and the name says that ties last")
    is_enough = len(pairs) >= 30 or (len(whole) >= 30 and whole.repeated < 0.01)
    if pairs.repeated < 0.01 and is_enough and not passes:
        # Where pairs come up both ways, instants would come up twice in one way too.
        if max(whole.repeats_by_chance, pairs.mutual * len(pairs) / 2) < 3:
            return Kind(WHICH_KIND, f"{repeats}, but in so thin a log chance would give few")
        return Kind("state", f"{repeats}, so each seems to start a tie that lasts")
    return Kind("activity", repeats)


def lists_evidence(pairs: Pairs) -> str:
    return f"{pairs.lists:,} times have a list each; {share(pairs.lasting)} of it is in the next"


def _are_brief(pairs: Pairs, times: Times) -> bool:
    """As calls are, which have a start and an end as well."""
    assert times.time and times.until
    starts, ends = (each.seconds[pairs.rows.index] for each in (times.time, times.until))
    lengths = (ends - starts)[np.isfinite(ends - starts)]
    if len(lengths) < 0.95 * len(starts):
        return False
    longest = np.quantile(lengths, 0.9)
    return bool(longest < min(_DAY, np.ptp(starts[np.isfinite(starts)]) / 20))
