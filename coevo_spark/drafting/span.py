"""When a source's rows happen."""

from dataclasses import dataclass

import numpy as np

from coevo_spark.drafting.moments import Moments
from coevo_spark.drafting.pairs import Pairs
from coevo_spark.timeline.length import SECOND, PeriodLength


@dataclass(frozen=True)
class Span:
    name: str
    seconds: np.ndarray
    """Of each row that has a time, in order."""
    covers: float
    """The seconds that a time stands for, such as a day for a bare date."""
    is_elapsed: bool
    is_activity: bool
    is_whole: bool
    """Whether these are all its rows, and not a sample."""

    @classmethod
    def of(
        cls, name: str, time: Moments, pairs: Pairs, is_activity: bool, is_whole: bool
    ) -> "Span | None":
        seconds = pairs.rows.time.to_numpy()
        seconds = seconds[np.isfinite(seconds)]
        if not time.form or not len(seconds):
            return None
        covers = PeriodLength.parse(time.form.covers).mean / SECOND if time.form.covers else 0
        return cls(name, seconds, covers, time.is_elapsed, is_activity, is_whole)

    @property
    def resolution(self) -> float:
        """The step between its times, where rows come in batches such as one for each month."""
        gaps = np.diff(np.unique(self.seconds))
        is_regular = len(gaps) >= 4 and not (gaps % gaps.min()).any()
        is_batched = is_regular or (len(gaps) and len(self.seconds) >= 3 * len(gaps))
        return max(self.covers, gaps.min() if is_batched else 0)
