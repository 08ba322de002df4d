"""The keys of `[predictors]`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from coevo_spark.study.section import Section
from coevo_spark.study.values import Period, as_list

TERMS = (
    *("forward", "backward", "shared_partners", "popularity", "same", "value"),
    *("sent", "received", "partners_quit", "inside_share"),
)


def _terms(names: list[str]) -> list[str]:
    if not names:
        raise ValueError("must name at least one term; leave it out to use all")
    if unknown := [name for name in names if name not in TERMS]:
        raise ValueError(f"{unknown[0]!r} is no term; choose among {', '.join(TERMS)}")
    return [name for name in TERMS if name in names]


class Predictors(Section):
    memory: Period | None = Field(
        None, description="How long an activity's link counts as recent. Default: 4 periods."
    )
    silence: Period | None = Field(
        None, description="Who sends nothing for this long has quit. Default: memory."
    )
    terms: Annotated[list[str], BeforeValidator(as_list), AfterValidator(_terms)] | None = Field(
        None, description="The terms of the models. Default: all."
    )
    candidates: Literal["active", "all"] = Field(
        "active", description="Those with a recent link or a live tie, or every id in any source."
    )
