"""The keys of a study, their defaults, and the rules between them."""

import os
import tomllib
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from coevo_spark.errors import CoevoError
from coevo_spark.store.locations import Location, resolve
from coevo_spark.study import values
from coevo_spark.study.defaults import with_defaults
from coevo_spark.study.limits import MAX_RELATIONS, MAX_THRESHOLDS
from coevo_spark.study.mistakes import describe, unknown_key
from coevo_spark.study.predictors import Predictors
from coevo_spark.study.questions import refuse_open_questions
from coevo_spark.study.section import AFTER_READING, Section
from coevo_spark.study.sources import Attributes, Groups, Relation, Source
from coevo_spark.study.tracking import Tracking
from coevo_spark.study.values import Moment, Name, as_list, whole_number

ATTRIBUTES = "attributes"
"""The name of `[attributes]` among the sources."""


class Communities(Section):
    methods: Annotated[list[values.MethodName], BeforeValidator(as_list)] = Field(
        ["cnm", "cpm"], description="The detection methods, by name."
    )
    k: Annotated[int, whole_number(2, 10**6)] = Field(3, description="CPM's clique size.")
    resolution: values.Resolution = Field(
        "auto", description='Leiden\'s resolution: a positive number, or "auto" to estimate it.'
    )
    size_groups: Annotated[
        list[Annotated[int, whole_number(2, 10**12)]], BeforeValidator(as_list)
    ] = Field(
        [3, 4, 10],
        min_length=1,
        max_length=100,
        description="Lower bounds of the size groups. Smaller communities are dropped.",
    )
    strategy: Literal["auto", "driver", "distributed"] = Field(
        "auto", description="Where graphs are solved. It changes no result."
    )

    @field_validator("methods", "size_groups")
    @classmethod
    def _in_order(cls, items: list[Any]) -> list[Any]:
        return sorted(set(items))


class Events(Section):
    thresholds: Annotated[list[values.Threshold], BeforeValidator(as_list)] = Field(
        [Decimal(text) for text in ("1.0", "1.5", "2.0", "2.5")],
        min_length=1,
        max_length=MAX_THRESHOLDS,
        description="λ: the standard deviations that a jump or a drop must pass.",
    )
    state_signal: Literal["change", "level"] = Field(
        "change", description="Whether a state's events are judged by its change or its level."
    )

    @field_validator("thresholds")
    @classmethod
    def _in_order(cls, thresholds: list[Decimal]) -> list[Decimal]:
        return sorted(set(thresholds))


class LeadLag(Section):
    max_lag: Annotated[int, whole_number(1, 100)] = Field(
        4, description="The longest lag that is tested, in periods."
    )
    alpha: float = Field(0.05, gt=0, lt=1, description="The level of significance for a verdict.")


class TieProfile(Section):
    max_offset: Annotated[int, whole_number(1, 30)] = Field(
        4, description="The periods before and after a tie's change."
    )


class Study(Section):
    """What to read, and how to analyse it.

    Parameters
    ----------
    **keys
        The keys of a study file, with a dict for each of its sections. Each field has a
        description: see `Study.model_fields`, or docs/study.md.

    Raises
    ------
    CoevoError
        With every mistake in the keys.

    Examples
    --------
    >>> study = Study(period="1d", relations={"trade": {"kind": "activity", "path": "trades.csv"}})
    >>> study.relations["trade"].min_links
    5
    """

    period: values.Period = Field("7d", description="A count and h, d, w, mo or y.")
    timezone: values.Timezone = Field(
        "UTC", description="The wall clock of the periods, and of times that have no offset."
    )
    start: Moment | None = Field(
        None, description="The window's start, inclusive. Default: from the links."
    )
    end: Moment | None = Field(
        None, description="The window's end, exclusive. Default: from the links."
    )
    id_case: Literal["keep", "ignore"] | None = Field(
        None, description="Whether ids that differ only in case are kept apart or made one."
    )
    separate_nodes: bool = Field(
        False, description="Allows a relation that shares no node with any other."
    )
    seed: Annotated[int, whole_number(0, 2**31 - 1), AFTER_READING] = Field(
        0, description="All that is drawn at random follows from this and the ids."
    )
    defaults: dict[str, Any] = Field(
        {}, exclude=True, description="Keys that hold for every relation that does not set them."
    )
    relations: dict[Name, Relation] = Field(
        min_length=1, max_length=MAX_RELATIONS, description="The logs, by name."
    )
    groups: dict[Name, Groups] = Field({}, description="Groups that you already have, by name.")
    attributes: Attributes | None = Field(
        None, description="A source with one row for each person. Default: none."
    )
    communities: Communities = Field(
        default_factory=Communities, description="How communities are found."
    )
    events: Events = Field(default_factory=Events, description="What counts as a jump or a drop.")
    lead_lag: LeadLag = Field(
        default_factory=LeadLag, description="The tests of which relation comes first."
    )
    tie_profile: TieProfile = Field(
        default_factory=TieProfile,
        description="The activity around the start and the end of a tie.",
    )
    tracking: Tracking | None = Field(
        None, description="How communities are followed through time. Default: they are not."
    )
    predictors: Predictors | None = Field(
        None, description="The models of what predicts a tie or a leaving. Default: none."
    )

    def __init__(self, /, **keys: Any) -> None:
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise CoevoError(describe(error, Study)) from None

    @classmethod
    def from_toml(cls, path: str | os.PathLike[str] | Location) -> Self:
        """Read a study file.

        Parameters
        ----------
        path
            A path or a URI. Relative paths inside the file start at its folder.

        Returns
        -------
        Study
            With its defaults filled in.

        Examples
        --------
        >>> study = Study.from_toml("study.toml")
        """
        file = Location.of(path)
        try:
            keys = tomllib.loads(file.read_bytes().decode("utf-8-sig"))
        except OSError as error:
            raise CoevoError(f"Cannot read the study file {file}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise CoevoError(f"{file} is not valid TOML in UTF-8: {error}") from None
        refuse_open_questions(keys, file)
        sources = [keys.get("defaults"), keys.get(ATTRIBUTES)]
        for section in (keys.get("relations"), keys.get("groups")):
            sources += section.values() if isinstance(section, dict) else ()
        for source in sources:
            if isinstance(source, dict) and isinstance(source.get("path"), str):
                source["path"] = source["path"] and resolve(source["path"], file)
        try:
            return cls(**keys)
        except CoevoError as error:
            raise CoevoError(f"{file}: {error}") from None

    @property
    def sources(self) -> dict[str, Source]:
        attributes = {ATTRIBUTES: self.attributes} if self.attributes else {}
        return {**self.relations, **self.groups, **attributes}

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, keys: Any) -> Any:
        given = keys if isinstance(keys, dict) else {}
        defaults, relations = given.get("defaults"), given.get("relations")
        if not (defaults and isinstance(defaults, dict) and isinstance(relations, dict)):
            return keys
        filled = {name: with_defaults(relation, defaults) for name, relation in relations.items()}
        return keys | {"relations": filled}

    @field_validator("defaults")
    @classmethod
    def _keys_of_relations(cls, defaults: dict[str, Any]) -> dict[str, Any]:
        if unknown := [key for key in defaults if key not in Relation.model_fields]:
            raise ValueError(f"{unknown[0]}: {unknown_key(('relations', '', unknown[0]), cls)}")
        return {}  # they are in the relations now

    @field_validator(ATTRIBUTES)
    @classmethod
    def _has_a_free_name(cls, attributes: Any, info: ValidationInfo) -> Any:
        names = {*info.data.get("relations", ()), *info.data.get("groups", ())}
        if attributes and ATTRIBUTES in names:
            raise ValueError("is also the name of a relation or of groups; rename that")
        return attributes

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

    @field_validator("tracking")
    @classmethod
    def _tracks_relations(cls, tracking: Tracking | None, info: ValidationInfo) -> Tracking | None:
        names = info.data.get("relations")
        if tracking and names and (unknown := set(tracking.relations or ()) - names.keys()):
            raise ValueError(f"relations names {min(unknown)!r}; the study has {', '.join(names)}")
        return tracking
