"""Each person's probability of quitting or leaving after the log."""

from dataclasses import replace

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.predictors.at_risk import Totals
from coevo_spark.analyses.predictors.likelihood import intercepts
from coevo_spark.analyses.predictors.models import Model
from coevo_spark.analyses.predictors.sample import Sample
from coevo_spark.analyses.predictors.terms import Term


def are_cases_rare(model: Model, totals: Totals) -> bool:
    """Whether some strata could have had a case and had none. The others overstate the risk."""
    return not model.in_snapshots and not totals.cases[totals.controls > 0].all()


def intercept(sample: Sample, coefficients: np.ndarray, of_all_strata: bool) -> float:
    """Of all strata together, or else of the last one that has both cases and controls."""
    if of_all_strata:
        rows = replace(sample, stratum=np.zeros_like(sample.stratum))
    else:
        rows = sample.where(sample.stratum == sample.informative().stratum[-1])
    return float(intercepts(rows.strata(), rows.x @ coefficients + rows.offset)[0])


def risks(
    people: DataFrame, model: Model, terms: list[Term], coefficients: np.ndarray, intercept: float
) -> DataFrame:
    """The model's rows of `risks`. In `people`, those to be scored are neither case nor control."""
    products = (
        F.col(term.column) * float(by) for term, by in zip(terms, coefficients, strict=True)
    )
    log_odds = sum(products, F.lit(intercept))
    return people.where(f"model = {model.index} AND is_case IS NULL").select(
        F.col("node_id").alias("node"),
        *(F.lit(value).cast("string").alias(name) for name, value in model.label.items()),
        "community",
        (1 / (1 + F.exp(-log_odds))).alias("risk"),
    )
