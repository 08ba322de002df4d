"""The keys of `[predictors]`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from coevo_spark.study.section import Section
from coevo_spark.study.values import Name, Period, as_list


class Predictors(Section):
    memory: Period | None = Field(
        None, description="How long an activity's link counts as recent. Default: 4 periods."
    )
    silence: Period | None = Field(
        None, description="Who sends nothing for this long has quit. Default: memory."
    )
    terms: Annotated[list[Name], BeforeValidator(as_list)] | None = Field(
        None, description="The terms of the models. Default: all."
    )
    candidates: Literal["active", "all"] = Field(
        "active", description="Those with a recent link or a live tie, or every id in any source."
    )
