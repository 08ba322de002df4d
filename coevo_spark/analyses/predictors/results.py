"""Fits each model on its sample, and writes the tables."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from coevo_spark.analyses.lead_lag.inference import holm
from coevo_spark.analyses.predictors.build import PEOPLE, Builder, file_of
from coevo_spark.analyses.predictors.checks import check
from coevo_spark.analyses.predictors.estimates import fit
from coevo_spark.analyses.predictors.models import OF_PEOPLE, Model, study_models
from coevo_spark.analyses.predictors.risks import are_cases_rare, intercept, risks
from coevo_spark.analyses.predictors.sample import Sample, read_sample
from coevo_spark.analyses.predictors.settings import Settings
from coevo_spark.analyses.predictors.tables import SAMPLES
from coevo_spark.analyses.predictors.terms import Term, terms_of
from coevo_spark.communities.tracking.stage import DatedCommunities
from coevo_spark.engine.frames import union
from coevo_spark.engine.machine import cores
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.timeline import Timeline
from coevo_spark.store import parquet
from coevo_spark.store.schemas import arrow_schema, doubles
from coevo_spark.store.workspace import Rows, Workspace

_TERMS_IN_MEMORY = 60
"""A sample grows with its terms, so models are fitted side by side only where those are few."""


@dataclass
class _Found:
    """One model's part of each table."""

    predictors: Rows
    checks: dict[str, Any]
    lift: Rows = field(default_factory=list)
    risks: DataFrame | None = None


def write_results(
    workspace: Workspace,
    settings: Settings,
    rows: KeptRows,
    timeline: Timeline,
    dated: DatedCommunities,
) -> None:
    models = study_models(timeline, dated.sets, settings.silence)
    builder = Builder(workspace, settings, rows, timeline, dated, models)
    builder.write_terms()
    used = {term for model in models for term in terms_of(model.outcome, builder.terms)}
    columns = doubles(*(term.column for term in builder.terms if term in used))
    schema = ", ".join(filter(None, (SAMPLES.schema(), columns)))
    workspace.tables[SAMPLES.name] = schema
    parquet.write(arrow_schema(schema).empty_table(), workspace.table_folder(SAMPLES.name))
    at_once = max(1, min(cores(), _TERMS_IN_MEMORY // max(1, len(used))))
    fit_one = partial(_fitted, workspace, settings, timeline, builder)
    found = map_in_parallel(fit_one, models, at_once)

    predictors = [row for one in found for row in one.predictors]
    tested = [row for row in predictors if "p_value" in row]
    adjusted = holm([row["p_value"] for row in tested], len(tested))
    for row, p_adjusted in zip(tested, adjusted, strict=True):
        row["p_adjusted"] = p_adjusted
    scored = [one.risks for one in found if one.risks is not None]
    workspace.write_table("predictors", predictors)
    workspace.write_table("model_checks", [one.checks for one in found])
    workspace.write_table("lift", [row for one in found for row in one.lift])
    workspace.write_table("risks", union(scored) if scored else [])


def _fitted(
    workspace: Workspace, settings: Settings, timeline: Timeline, builder: Builder, model: Model
) -> _Found:
    terms, all_cases = terms_of(model.outcome, builder.terms), builder.all_cases.get(model.index, 0)
    labels = [
        model.label | {"term": term.name, "source": term.source, "sample_column": term.column}
        for term in terms
    ]
    checks: dict[str, Any] = model.label | {"all_cases": all_cases}
    if not all_cases:
        nothing = {"cases": 0, "reason": model.reason or "too few cases: there are none"}
        return _Found([label | nothing for label in labels], checks | nothing)

    name = file_of(model)
    is_own = (pc.field("model") == model.index) & pc.field("is_case").is_valid()
    table = parquet.read(workspace.place(name), workspace.scratch[name], where=is_own)
    totals = builder.totals.get(model.index)
    whole, left_out = read_sample(table, model, terms, totals, settings.all_compete)
    sample = whole.informative()
    fitted, cases = fit(sample, model, terms), sample.cases(model)
    offset = whole.offset + (whole.x @ fitted.unbounded if fitted.unbounded.any() else 0)
    _write_sample(workspace, timeline, model, terms, replace(whole, offset=offset), table)
    controls = int((~sample.is_case).sum() * model.weight)
    found = _Found(
        [label | row | {"cases": cases} for label, row in zip(labels, fitted.rows, strict=True)],
        checks | {"cases": cases, "controls": controls, "left_out": left_out},
    )
    if fitted.reason:
        found.checks["reason"] = fitted.reason
        return found
    scores, lift = check(sample, model, terms)
    found.checks |= scores
    found.lift = [model.label | row for row in lift]
    is_pooled = totals is not None and are_cases_rare(model, totals)
    if is_pooled:  # the check sees only the strata that have a case
        for row in (found.checks, *found.lift):
            row |= {"predicted": None, "observed": None}
    if model.has_risks:
        level = intercept(whole, fitted.for_scores, is_pooled)
        found.risks = risks(workspace.read_scratch(PEOPLE), model, terms, fitted.for_scores, level)
    return found


def _write_sample(
    workspace: Workspace,
    timeline: Timeline,
    model: Model,
    terms: list[Term],
    sample: Sample,
    table: pa.Table,
) -> None:
    count = len(sample.position)
    periods = np.searchsorted(timeline.periods.bounds, sample.time + model.lag, "right") - 1
    given = {
        name: pa.repeat(value, count)
        for name, value in (model.label | {"weight": model.weight}).items()
    }
    given |= {name: getattr(sample, name) for name in ("stratum", "is_case", "offset")}
    given |= {term.column: sample.x[:, index] for index, term in enumerate(terms)}
    given |= {"period": periods, "community": table["community"].take(sample.position)}
    for end in ("node",) if model.outcome in OF_PEOPLE else ("node", "other"):
        given[end] = table[f"{end}_id"].take(sample.position)
    schema = arrow_schema(workspace.tables[SAMPLES.name])
    columns = {name: given.get(name, pa.nulls(count)) for name in schema.names}
    file = workspace.table_folder(SAMPLES.name) / f"part-{model.index + 1}.parquet"
    pq.write_table(pa.table(columns).cast(schema), file.path, filesystem=file.filesystem)
