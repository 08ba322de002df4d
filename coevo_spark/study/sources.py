"""The keys of relations, groups and attributes, their defaults, and the rules between them."""

from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    ValidationInfo,
    field_validator,
)

from coevo_spark.study import values
from coevo_spark.study.section import AFTER_READING, Section
from coevo_spark.study.values import Moment, Name, whole_number

ENDINGS = ("until", "action", "snapshots")
"""The ways in which a state's link or a membership can end."""
DATABASE_SUFFIXES = ("sqlite", "sqlite3", "db", "db3")


def is_database(path: object) -> bool:
    return str(path).lower().rpartition(".")[2] in DATABASE_SUFFIXES


class Source(Section):
    """Where rows come from. With neither `path` nor `table`, `run` must be given a frame."""

    path: values.Place | None = Field(None, description="A file, folder, glob or URI.")
    table: Name | None = Field(
        None,
        description="A catalog table, in place of path; or a table of the SQLite file in path.",
    )
    where: Name | None = Field(None, description="A Spark SQL condition on the source's columns.")
    delimiter: values.Delimiter | None = Field(
        None, description="One character. Default: from the first lines."
    )
    columns: list[Name] | None = Field(
        None, min_length=2, description="The names for a file that has no header."
    )
    encoding: values.Encoding = Field("utf-8", description="Any encoding that Python knows.")
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark. Default: from the values."
    )
    sheet: Name | None = Field(
        None, description="The sheet of a workbook. Default: the one that fits."
    )
    bad_rows: Literal["fail", "skip"] = Field(
        "fail", description="Whether an unreadable row stops the run, or is counted and skipped."
    )

    def given_names(self) -> list[str] | None:
        """The names of all columns, where the file has no header."""
        return self.columns

    def column_keys(self) -> dict[str, str]:
        """The source's columns that are needed, by the key that names them."""
        return {}

    @field_validator("table")
    @classmethod
    def _one_source(cls, table: str | None, info: ValidationInfo) -> str | None:
        if table and (path := info.data.get("path")) and not is_database(path):
            raise ValueError("give either path or table, not both, unless path is an SQLite file")
        return table


class Attributes(Source):
    node: Name = Field("node", description="The column with the person's id.")
    columns: dict[Name, Literal["category", "number"]] = Field(  # type: ignore[assignment]
        min_length=1, description='The columns to use, each a "category" or a "number".'
    )
    header: list[Name] | None = Field(
        None, min_length=2, description="The names for a file that has no header."
    )

    def given_names(self) -> list[str] | None:
        return self.header

    def column_keys(self) -> dict[str, str]:
        used = {f"attributes_{index}": name for index, name in enumerate(self.columns)}
        return {"node": self.node} | used


class Timed(Source):
    """The keys that say when a link or a membership starts and ends."""

    # Each rule sits on the later of its keys, so that all mistakes are found in one pass.
    time: values.TimeColumn = Field(
        False, description="The column or columns with the time at which a member joins."
    )
    until: values.TimeColumns | None = Field(
        None, description="A state's column or columns with the time at which a link ends."
    )
    until_inclusive: bool | None = Field(
        None, description="Whether until names the last day or year in force."
    )
    action: Name | None = Field(
        None, description="A state's column that tells grants from revocations."
    )
    grant: values.ActionValues | None = Field(
        None, validate_default=True, description="The values of action that start a link."
    )
    revoke: values.ActionValues | None = Field(
        None, validate_default=True, description="The values of action that end one."
    )
    snapshots: bool = Field(
        False, description="Whether the rows of each time list all that is live then."
    )
    time_format: values.TimeFormat | None = Field(
        None, description="A Spark pattern or a unit, such as epoch_s. Default: from the values."
    )

    @property
    def is_state(self) -> bool:
        return True

    @property
    def has_until(self) -> bool:
        """Whether its rows have an `until` once they are read."""
        return bool(self.until or self.snapshots)

    def column_keys(self) -> dict[str, str]:
        columns: dict[str, str] = {}
        for key in ("time", "until", "action"):
            if isinstance(names := getattr(self, key), list):
                columns |= {f"{key}_{index}": name for index, name in enumerate(names)}
            elif names:
                columns[key] = names
        return columns

    @field_validator(*ENDINGS)
    @classmethod
    def _ends_in_one_way(cls, given: Any, info: ValidationInfo) -> Any:
        if given and info.data.get("kind") == "activity":
            raise ValueError('is only for kind = "state"')
        if given and (other := next(filter(info.data.get, ENDINGS), None)):
            raise ValueError(f"give either {other} or {info.field_name}, not both")
        needs_time = info.field_name == "snapshots" or "kind" not in cls.model_fields
        if given and needs_time and info.data.get("time") is False:
            raise ValueError("needs time, the column with each row's time")
        return given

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


class Groups(Timed):
    group: Name = Field("group", description="The column with the group's name.")
    node: Name = Field("node", description="The column with the member's id.")

    def column_keys(self) -> dict[str, str]:
        return {"group": self.group, "node": self.node} | super().column_keys()


class _OfKind(Source):
    """A class of its own, so that `kind` is checked before the keys of `Timed`."""

    kind: Literal["state", "activity"] = Field(
        description="A state lasts, like trust. An activity is an instant, like a trade."
    )


class Relation(Timed, _OfKind):
    src: Name = Field("src", description="The column with the link's sender.")
    dst: Name = Field("dst", validate_default=True, description="The column with its receiver.")
    time: values.TimeColumn = Field(
        "time", description="The column or columns with its time. False for a state with no times."
    )
    directed: bool = Field(True, description="If false, (a, b) and (b, a) are one pair.")
    min_links: Annotated[int | None, whole_number(1, 10**14), AFTER_READING] = Field(
        None,
        validate_default=True,
        description="The links that a pair needs to count in detection. Default: state 1, "
        "activity 5.",
    )
    detect: Annotated[bool, AFTER_READING] = Field(
        True, description="Whether communities are sought in it."
    )
    detect_at: Annotated[Moment | None, AFTER_READING] = Field(
        None, description="Communities are found as of this time. Default: the window's end."
    )
    weight: Name | None = Field(
        None, description="An activity's column with the number of links that a row counts as."
    )
    repeats: Literal["keep", "drop"] | None = Field(
        None,
        description="What to do with rows that several files share, or that are listed both ways.",
    )
    split: values.Separator | None = Field(
        None,
        description="The text between the ids in a cell of dst that lists several; false if "
        "none does.",
    )
    gaps: list[values.Stretch] = Field(
        [], description="Stretches [from, to] in which the log was not recorded."
    )

    @property
    def is_state(self) -> bool:
        return self.kind == "state"

    def column_keys(self) -> dict[str, str]:
        weight = {"weight": self.weight} if self.weight else {}
        return {"src": self.src, "dst": self.dst} | super().column_keys() | weight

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

    @field_validator("weight")
    @classmethod
    def _weighs_activities(cls, weight: str | None, info: ValidationInfo) -> str | None:
        if weight and info.data.get("kind") == "state":
            raise ValueError('is only for kind = "activity"')
        return weight
