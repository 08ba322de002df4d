"""How often, and in which direction, the same two ids come up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

_HOUR = 3_600


@dataclass(frozen=True)
class Pairs:
    rows: pd.DataFrame
    """src, dst and time, in the order of time. The index is the row's place in the sample."""

    @classmethod
    def of(
        cls, src: np.ndarray, dst: np.ndarray, time: np.ndarray | None, rows: np.ndarray
    ) -> "Pairs":
        frame = pd.DataFrame({"src": src, "dst": dst, "time": 0.0 if time is None else time})[rows]
        return cls(frame.fillna(-np.inf).sort_values("time", kind="stable"))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def distinct(self) -> pd.DataFrame:
        return self.rows[["src", "dst"]].drop_duplicates()

    @property
    def repeated(self) -> float:
        """The share of rows whose pair came up before."""
        return 1 - len(self.distinct) / max(1, len(self))

    @property
    def repeats_by_chance(self) -> float:
        """The number of rows that would repeat a pair, were their ends matched at random."""
        sent, received = (self.rows[end].value_counts().astype(float) for end in ("src", "dst"))
        twos = (sent * (sent - 1)).sum() * (received * (received - 1)).sum()
        return float(twos / max(1, 2 * len(self) ** 2))

    @cached_property
    def mutual(self) -> float:
        """The share of pairs that also come up the other way round."""
        return _mirrored(self.distinct)

    @property
    def mutual_by_chance(self) -> float:
        """The number of pairs that would, were senders and receivers matched at random."""
        src, dst = self.distinct.src, self.distinct.dst
        sent, received = dst.map(src.value_counts()), src.map(dst.value_counts())
        return float((sent * received).sum() / max(1, len(src)))

    @cached_property
    def mirrored(self) -> float:
        """The share of rows that are also there the other way round, with the same time."""
        return _mirrored(self.rows.drop_duplicates())

    def agreeing(self, amounts: np.ndarray) -> float:
        """Of the links that are listed both ways, the share with the same amount in both."""
        rows = self.rows.assign(amount=amounts[self.rows.index])
        sums = rows.groupby(["src", "dst", "time"], as_index=False).amount.sum()
        both = sums.merge(sums, left_on=["src", "dst", "time"], right_on=["dst", "src", "time"])
        return float(np.isclose(both.amount_x, both.amount_y).sum() / max(1, len(both)))

    @property
    def density(self) -> float:
        """The share of all possible pairs that come up."""
        nodes = len(np.union1d(self.rows.src, self.rows.dst))
        return len(self.distinct) * (1 - self.mutual / 2) / max(1, nodes * (nodes - 1) / 2)

    @cached_property
    def lists(self) -> int:
        """The number of times, if each has a long list with no pair twice; otherwise 0."""
        times = self.rows.time.nunique()
        is_listed = times > 1 and len(self) >= 3 * times and self.rows.duplicated().mean() <= 0.01
        return int(times) if is_listed else 0

    @property
    def are_sensed(self) -> bool:
        """Whether much the same pairs are listed every few seconds or minutes."""
        is_fast = self.lists and np.median(np.diff(self.rows.time.unique())) < _HOUR
        return bool(is_fast and self.lasting >= 0.5)

    @property
    def lasting(self) -> float:
        """Of the rows before the last time, the share whose pair is there at the next time too."""
        steps = self.rows.assign(time=self.rows.time.rank(method="dense")).drop_duplicates()
        following = steps.assign(time=steps.time + 1).merge(steps)
        return len(following) / max(1, int((steps.time < steps.time.max()).sum()))

    def links(self, weights: np.ndarray | None) -> pd.Series:
        """For each pair, in either direction."""
        ends = self.rows[["src", "dst"]].to_numpy()
        each = 1 if weights is None else weights[self.rows.index]
        links = pd.Series(each, index=self.rows.index)
        return links.groupby([ends.min(axis=1), ends.max(axis=1)]).sum()

    def previous(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's code, and that of its pair's row before it, or -1."""
        rows = self.rows.assign(code=codes[self.rows.index])
        before = rows.groupby(["src", "dst"]).code.shift(fill_value=-1)
        return rows.code.to_numpy(), before.to_numpy()


def _mirrored(rows: pd.DataFrame) -> float:
    turned = rows.rename(columns={"src": "dst", "dst": "src"})
    return len(rows.merge(turned)) / max(1, len(rows))
