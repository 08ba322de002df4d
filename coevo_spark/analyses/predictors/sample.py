"""One model's cases and controls, on the driver."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa

from coevo_spark.analyses.predictors.at_risk import Totals
from coevo_spark.analyses.predictors.likelihood import Strata
from coevo_spark.analyses.predictors.models import Model
from coevo_spark.analyses.predictors.terms import Term


@dataclass(frozen=True)
class Sample:
    """Arrays by row, in order of stratum."""

    stratum: np.ndarray
    time: np.ndarray
    node: np.ndarray
    other: np.ndarray
    is_case: np.ndarray
    offset: np.ndarray
    stands_for: np.ndarray
    """How many rows it stands for, of all that could have been drawn."""
    x: np.ndarray
    position: np.ndarray
    """Its place in the table that it was read from."""

    def where(self, is_kept: np.ndarray) -> "Sample":
        if is_kept.all():
            return self
        return Sample(*(getattr(self, field.name)[is_kept] for field in fields(self)))

    def count_in_stratum(self, flags: np.ndarray) -> np.ndarray:
        """By row: how many rows of its stratum have the flag."""
        return np.bincount(self.stratum, flags)[self.stratum]

    def informative(self) -> "Sample":
        """Only a stratum with both a case and a control says anything."""
        cases, controls = map(self.count_in_stratum, (self.is_case, ~self.is_case))
        return self.where((cases > 0) & (controls > 0))

    def strata(self) -> Strata:
        return Strata.of(self.stratum, self.is_case, self.offset)

    def cases(self, model: Model) -> int:
        """An undirected one has two rows."""
        return int(np.ceil(self.is_case.sum() * model.weight))


def read_sample(
    table: pa.Table, model: Model, terms: list[Term], totals: Totals | None, all_compete: bool
) -> tuple[Sample, int]:
    """The sample, and the cases that are left out because their receiver was no candidate."""

    def column(name: str) -> Any:
        return table[name].to_numpy()

    community = table["community"].fill_null(0).to_numpy()
    order = np.lexsort((community, column("other"), column("node"), column("stratum")))
    x = np.empty((len(table), len(terms)))
    for index, term in enumerate(terms):
        x[:, index] = column(term.column)[order]
        if model.outcome != "link" and (term.name, term.relation) == ("forward", model.relation):
            # The same for all at risk, though terms that are taken earlier may not show that.
            x[:, index] = model.outcome == "end"
    names = ("stratum", "time", "node", "other", "is_case", "offset")
    arrays = {name: column(name)[order] for name in names}
    sample = Sample(**arrays, stands_for=np.exp(arrays["offset"]), x=x, position=order)
    if totals:
        return _weighted(sample, totals, model), 0
    is_candidate = (~column("is_taken") & (column("is_active") | all_compete))[order]
    kept = sample.where(is_candidate & (sample.count_in_stratum(sample.is_case & is_candidate) > 0))
    stands_for = np.where(kept.is_case, 1.0, kept.stands_for)
    return replace(kept, stands_for=stands_for), sample.cases(model) - kept.cases(model)


def _weighted(sample: Sample, totals: Totals, model: Model) -> Sample:
    """The offset turns the odds in the whole stratum into those in its sample."""
    stands_for = []
    for total, flags in ((totals.cases, sample.is_case), (totals.controls, ~sample.is_case)):
        drawn = sample.count_in_stratum(flags) * model.weight
        stands_for.append(np.where(drawn > 0, total[sample.stratum] / np.maximum(drawn, 0.5), 1))
    cases, controls = stands_for
    return replace(
        sample,
        offset=np.log(controls / cases),
        stands_for=np.where(sample.is_case, cases, controls),
    )
