"""A column whose values start and end ties."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.ends import share
from coevo_spark.drafting.pairs import Pairs
from coevo_spark.drafting.sections import Line

_CODES = (("1", "-1"), ("+1", "-1"), ("1", "0"), ("+", "-"), ("true", "false"))


@dataclass(frozen=True)
class Action:
    column: Column
    grant: list[str]
    revoke: list[str]
    why: str

    def lines(self) -> list[Line]:
        return [
            Line("action", self.column.name, self.why),
            Line("grant", self.grant),
            Line("revoke", self.revoke),
        ]


def action_of(columns: Iterable[Column], pairs: Pairs) -> Action | None:
    for column in columns:
        present = np.unique(column.codes[pairs.rows.index])
        if not 2 <= len(present) <= 8 or present[0] < 0:
            continue
        values = sorted(column.values[present])
        revoke = [value for value in values if words.says(value, words.REVOKE)]
        grant = [each for each in values if words.says(each, words.GRANT) and each not in revoke]
        if grant and revoke and len(grant + revoke) == len(values):
            return Action(column, grant, revoke, "its values are words for starting and ending")
        if len(present) == 2 and (action := _alternating(column, present, pairs)):
            return action
    return None


def _alternating(column: Column, present: np.ndarray, pairs: Pairs) -> Action | None:
    """A tie must start before it ends, and neither happens twice in a row."""
    codes, before = pairs.previous(column.codes)
    for starts, ends in (present, present[::-1]):
        grant, revoke = column.values[starts], column.values[ends]
        is_coded = (grant.lower(), revoke.lower()) in _CODES
        follows = (before[codes == ends] == starts).mean()
        doubled = (before == codes).sum() / max(1, (before >= 0).sum())
        # A request and its answer alternate too, so other words must be nearly without exception.
        is_enough = is_coded or ((codes == ends).sum() >= 5 and follows >= 0.95)
        is_known = words.says(f"{grant} {revoke}", words.ACTIVITY)
        if follows >= 0.6 and doubled <= 0.1 and is_enough and not is_known:
            why = f"{share(follows)} of the rows with {revoke!r} follow their pair's {grant!r}"
            return Action(column, [grant], [revoke], why)
    return None
