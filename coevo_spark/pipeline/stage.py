"""How a stage is declared. Its order, its fingerprint and its progress line follow from that."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from pydantic import BaseModel

from coevo_spark import __version__
from coevo_spark.engine.engine import Engine
from coevo_spark.store.schemas import Table
from coevo_spark.study import Study


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    title: str
    """What a person at the terminal sees while it runs."""
    compute: Callable[..., Any]
    """Takes a Workspace, then the settings if there are any, then one value for each input.

    It returns its facts: what later stages need on the driver, of the type that it is annotated
    with. It never gets the study, so no setting can escape its fingerprint.
    """
    inputs: Sequence["Input"]
    settings: Callable[[Study], Any] | None
    tables: Sequence[Table]
    prepare: Callable[[Engine, Any], None] | None
    """Called with the settings before any stage runs: for early refusals and for warming up."""


@dataclass(frozen=True, eq=False)
class Input:
    """What a stage offers to later ones."""

    stage: Stage | None
    open: Callable[..., Any]
    """Makes the value from the stage's Workspace, its facts, and the values of `also`."""
    needs_scratch: bool = False
    """A finished run has no scratch files left, so the stage must then run again."""
    part: Callable[[Any], Any] | None = None
    """The part of the facts that `open` gets, where that part tells all about the value. Later
    stages then depend on it alone, and not on the settings and files behind it."""
    also: Sequence["Input"] = ()


FRAMES = Input(None, dict)
"""The DataFrames given to the run, by source. Its fingerprint is that of all the input files."""
EARLIER = Input(None, lambda result: result)
"""An `EarlierResult`. It has no fingerprint, so a stage may use it to save work, and only so."""


def stage(
    name: str,
    title: str,
    *,
    inputs: Sequence[Input],
    settings: Callable[[Study], Any] | None = None,
    tables: Sequence[Table] = (),
    prepare: Callable[[Engine, Any], None] | None = None,
) -> Callable[[Callable[..., Any]], Stage]:
    """Declares the function below it as a stage's `compute`."""
    return lambda compute: Stage(name, title, compute, inputs, settings, tables, prepare)


def fingerprint(*values: Any) -> str:
    """A dataclass field with compare=False is left out: it must change no result."""
    text = json.dumps([__version__, *values], default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if is_dataclass(value):
        compared = (field.name for field in fields(value) if field.compare)
        return [type(value).__name__, {name: getattr(value, name) for name in compared}]
    return str(value)
