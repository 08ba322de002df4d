"""The keys of a study, their defaults, and the rules between them."""

import os
import tomllib
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from coevo_spark.errors import CoevoError
from coevo_spark.store.locations import Location, resolve
from coevo_spark.study import values
from coevo_spark.study.limits import MAX_RELATIONS, MAX_THRESHOLDS
from coevo_spark.study.mistakes import describe
from coevo_spark.study.values import Moment, Name, as_list, whole_number


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Source(Section):
    """Where rows come from. With neither `path` nor `table`, `run` must be given a frame."""

    path: values.Place | None = None
    table: Name | None = None
    where: Name | None = None
    delimiter: values.Delimiter | None = None
    columns: list[Name] | None = Field(None, min_length=2)
    encoding: values.Encoding = "utf-8"
    decimal: Literal[".", ","] | None = None
    sheet: Name | None = None
    bad_rows: Literal["fail", "skip"] = "fail"

    @field_validator("table")
    @classmethod
    def _one_source(cls, table: str | None, info: ValidationInfo) -> str | None:
        if table and info.data.get("path"):
            raise ValueError("give either path or table, not both")
        return table


class Groups(Source):
    group: Name = "group"
    node: Name = "node"

    def column_keys(self) -> dict[str, str]:
        """The source's columns that are needed, by the key that names them."""
        return {"group": self.group, "node": self.node}


class Relation(Source):
    # Each rule sits on the later of its keys, so that all mistakes are found in one pass.
    kind: Literal["state", "activity"]
    src: Name = "src"
    dst: Name = Field("dst", validate_default=True)
    time: values.TimeColumn = "time"
    directed: bool = True
    min_links: Annotated[int | None, whole_number(1, 10**14)] = Field(None, validate_default=True)
    detect: bool = True
    detect_at: Moment | None = None
    weight: Name | None = None
    until: values.TimeColumns | None = None
    until_inclusive: bool | None = None
    action: Name | None = None
    grant: values.ActionValues | None = Field(None, validate_default=True)
    revoke: values.ActionValues | None = Field(None, validate_default=True)
    time_format: values.TimeFormat | None = None
    repeats: Literal["keep", "drop"] | None = None
    split: values.Separator | None = None
    gaps: list[values.Stretch] = []

    @property
    def is_state(self) -> bool:
        return self.kind == "state"

    @property
    def can_end(self) -> bool:
        return bool(self.until or self.action)

    def column_keys(self) -> dict[str, str]:
        """The source's columns that are needed, by the key that names them."""
        keys = ("src", "dst", "time", "until", "action", "weight")
        columns: dict[str, str] = {}
        for key in keys:
            if isinstance(names := getattr(self, key), list):
                columns |= {f"{key}_{index}": name for index, name in enumerate(names)}
            elif names:
                columns[key] = names
        return columns

    @field_validator("dst")
    @classmethod
    def _two_ends(cls, dst: str, info: ValidationInfo) -> str:
        if dst == info.data.get("src"):
            raise ValueError("names the same column as src")
        return dst

    @field_validator("time")
    @classmethod
    def _activities_have_times(cls, time: Any, info: ValidationInfo) -> Any:
        if time is False and info.data.get("kind") == "activity":
            raise ValueError("only a state can have time = false")
        return time

    @field_validator("min_links")
    @classmethod
    def _default_by_kind(cls, min_links: int | None, info: ValidationInfo) -> int:
        return min_links or (5 if info.data.get("kind") == "activity" else 1)

    @field_validator("weight", "until", "action")
    @classmethod
    def _fits_kind(cls, column: str | None, info: ValidationInfo) -> str | None:
        kind = "activity" if info.field_name == "weight" else "state"
        if column and info.data.get("kind", kind) != kind:
            raise ValueError(f'is only for kind = "{kind}"')
        if column and info.field_name == "action" and info.data.get("until"):
            raise ValueError("give either until or action, not both")
        return column

    @field_validator("until_inclusive")
    @classmethod
    def _goes_with_until(cls, given: bool | None, info: ValidationInfo) -> bool | None:
        if given is not None and info.data.get("until", "invalid") is None:
            raise ValueError("needs until, the column with the time at which a link ends")
        return given

    @field_validator("grant", "revoke")
    @classmethod
    def _goes_with_action(cls, given: list[str] | None, info: ValidationInfo) -> list[str] | None:
        if info.data.get("action") and not given:
            raise ValueError("is needed with action: list the column's values that mean it")
        if given and info.data.get("action", "invalid") is None:
            raise ValueError("needs action, the column that holds these values")
        if both := set(given or ()) & set(info.data.get("grant") or ()):
            raise ValueError(f"{min(both)!r} is in grant as well")
        return given


class Communities(Section):
    methods: Annotated[list[values.MethodName], BeforeValidator(as_list)] = ["cnm", "cpm"]
    k: Annotated[int, whole_number(2, 10**6)] = 3
    size_groups: Annotated[
        list[Annotated[int, whole_number(2, 10**12)]], BeforeValidator(as_list)
    ] = Field([3, 4, 10], min_length=1, max_length=100)
    strategy: Literal["auto", "driver", "distributed"] = "auto"

    @field_validator("methods", "size_groups")
    @classmethod
    def _in_order(cls, items: list[Any]) -> list[Any]:
        return sorted(set(items))


class Events(Section):
    thresholds: Annotated[list[values.Threshold], BeforeValidator(as_list)] = Field(
        [Decimal(text) for text in ("1.0", "1.5", "2.0", "2.5")],
        min_length=1,
        max_length=MAX_THRESHOLDS,
    )
    state_signal: Literal["change", "level"] = "change"

    @field_validator("thresholds")
    @classmethod
    def _in_order(cls, thresholds: list[Decimal]) -> list[Decimal]:
        return sorted(set(thresholds))


class LeadLag(Section):
    max_lag: Annotated[int, whole_number(1, 100)] = 4
    alpha: float = Field(0.05, gt=0, lt=1)


class TieProfile(Section):
    max_offset: Annotated[int, whole_number(1, 30)] = 4


class Study(Section):
    """A study, from a file (`Study.from_toml`) or from keyword arguments with the same keys."""

    period: values.Period = "7d"
    timezone: values.Timezone = "UTC"
    start: Moment | None = None
    end: Moment | None = None
    id_case: Literal["keep", "ignore"] | None = None
    separate_nodes: bool = False
    relations: dict[Name, Relation] = Field(min_length=1, max_length=MAX_RELATIONS)
    groups: dict[Name, Groups] = {}
    communities: Communities = Field(default_factory=Communities)
    events: Events = Field(default_factory=Events)
    lead_lag: LeadLag = Field(default_factory=LeadLag)
    tie_profile: TieProfile = Field(default_factory=TieProfile)

    def __init__(self, /, **keys: Any) -> None:
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise CoevoError(describe(error, Study)) from None

    @classmethod
    def from_toml(cls, path: str | os.PathLike[str] | Location) -> Self:
        """Read a study file. Its relative paths start at the file's folder."""
        file = Location.of(path)
        try:
            keys = tomllib.loads(file.read_bytes().decode("utf-8-sig"))
        except OSError as error:
            raise CoevoError(f"Cannot read the study file {file}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise CoevoError(f"{file} is not valid TOML in UTF-8: {error}") from None
        for section in (keys.get("relations"), keys.get("groups")):
            for source in section.values() if isinstance(section, dict) else ():
                if isinstance(source, dict) and isinstance(source.get("path"), str):
                    source["path"] = source["path"] and resolve(source["path"], file)
        try:
            return cls(**keys)
        except CoevoError as error:
            raise CoevoError(f"{file}: {error}") from None

    @property
    def sources(self) -> dict[str, Relation | Groups]:
        return {**self.relations, **self.groups}

    @field_validator("end")
    @classmethod
    def _after_start(cls, end: datetime | None, info: ValidationInfo) -> datetime | None:
        start, zone = info.data.get("start"), ZoneInfo(info.data.get("timezone", "UTC"))
        if start and end:
            first, last = (moment.replace(tzinfo=moment.tzinfo or zone) for moment in (start, end))
            if last <= first:
                raise ValueError("must be later than start")
        return end

    @field_validator("relations")
    @classmethod
    def _not_a_graphs_name(cls, relations: dict[str, Relation]) -> dict[str, Relation]:
        if taken := relations.keys() & {f"{name}:reduced" for name in relations}:
            raise ValueError(f"{min(taken)!r} names another relation's detection graph; rename it")
        return relations

    @field_validator("groups")
    @classmethod
    def _own_names(cls, groups: dict[str, Groups], info: ValidationInfo) -> dict[str, Groups]:
        if both := groups.keys() & info.data.get("relations", {}).keys():
            raise ValueError(f"{min(both)!r} is a relation's name too; rename one of them")
        return groups
