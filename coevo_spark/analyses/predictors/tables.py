"""The tables of the models."""

from coevo_spark.store.schemas import Table, doubles

_MODEL = "outcome string, of string"

PREDICTORS = Table(
    "predictors",
    f"{_MODEL}, term string, source string",
    f"cases long, {doubles('estimate', 'low', 'high', 'p_value', 'p_adjusted')}, reason string, "
    "standard_error double, inflation double, sample_column string",
    is_summary=True,
)
MODEL_CHECKS = Table(
    "model_checks",
    _MODEL,
    f"cases long, {doubles('auc', 'auc_own')}, reason string, all_cases long, left_out long, "
    f"controls long, later_cases long, {doubles('predicted', 'observed')}",
    is_summary=True,
)
LIFT = Table(
    "lift",
    f"{_MODEL}, share double",
    doubles("found", "found_own", "predicted", "observed"),
    is_summary=True,
)
RISKS = Table("risks", f"node string, {_MODEL}, community long", "risk double")
SAMPLES = Table(
    "predictor_samples",
    f"{_MODEL}, stratum int, node string, other string, community long",
    "is_case boolean, offset double, weight double, period int",
)
"""A run adds a column for each term of its study."""

TABLES = [PREDICTORS, MODEL_CHECKS, LIFT, RISKS, SAMPLES]
