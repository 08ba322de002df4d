"""The keys of `[tracking]`."""

from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from coevo_spark.study.limits import MAX_PERIODS
from coevo_spark.study.section import Section
from coevo_spark.study.values import MethodName, Name, as_list, whole_number


class Tracking(Section):
    every: Annotated[int, whole_number(1, MAX_PERIODS)] = Field(
        4, description="The periods in a step."
    )
    window: Annotated[int | None, whole_number(1, MAX_PERIODS)] = Field(
        None,
        validate_default=True,
        description="An activity's periods that a detection looks back on. Default: every.",
    )
    method: MethodName = Field("leiden", description="The detection method, by name.")
    min_links: Annotated[int, whole_number(1, 10**14)] = Field(
        1, description="The links that a pair needs to count in a step's detection."
    )
    relations: Annotated[list[Name], BeforeValidator(as_list)] | None = Field(
        None, description="The relations to track. Default: those with detect = true."
    )

    @field_validator("window")
    @classmethod
    def _one_step_by_default(cls, window: int | None, info: ValidationInfo) -> int | None:
        return window or info.data.get("every")
