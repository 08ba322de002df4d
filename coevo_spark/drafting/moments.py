"""Reads a column that may hold times, by the very rules of a run."""

import tempfile
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from coevo_spark.drafting import words
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.sections import Question
from coevo_spark.engine import embedded
from coevo_spark.engine.choice import choose
from coevo_spark.errors import CoevoError
from coevo_spark.reading.sources import open_source
from coevo_spark.reading.times.columns import form_of_columns
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.reading.times.until import without_open_ends
from coevo_spark.store.locations import Location
from coevo_spark.study import Source, Study
from coevo_spark.timeline.patterns import DAY_FIRST, SEASON

# The shortest period, so that the span of elapsed seconds need not be long.
_STUDY = Study(period="1h", relations={"log": {"kind": "activity"}})
_MOST_STEPS = 5_000
_DAY = 86_400


@dataclass(frozen=True)
class Moments:
    columns: list[Column]
    seconds: np.ndarray
    """For each row; NaN where it has no time."""
    form: TimeForm | None
    time_format: str | Question | None = None
    """What the study must set."""
    why: str = ""
    """For `time_format`."""

    @property
    def value(self) -> str | list[str]:
        names = [column.name for column in self.columns]
        return names if len(names) > 1 else names[0]

    @property
    def is_elapsed(self) -> bool:
        return bool(self.form and self.form.is_elapsed)

    @property
    def has_time(self) -> np.ndarray:
        return np.isfinite(self.seconds)

    def says(self, hints: words.Words) -> bool:
        return self.columns[0].says(hints)

    def evidence(self) -> str:
        known = self.seconds[self.has_time]
        if not self.form or not len(known):
            return f"such as {self.columns[0].shown()}"
        if self.is_elapsed:
            numbers = self.columns[0].known_numbers
            order = "rises" if self.columns[0].rises else "runs"
            return f"it {order} from {numbers.min():,.12g} to {numbers.max():,.12g}"
        first, last = (
            np.datetime64(int(edge), "s").astype("M8[D]") for edge in (known.min(), known.max())
        )
        return f"from {first} to {last}, read as {self.form.name}"


def moments_of(columns: list[Column], start: Moments | None = None) -> Moments:
    """With `start`, they are read as the times at which those links end."""
    time_format, why = _format(columns[0]) if len(columns) == 1 else (None, "")
    if start:
        time_format, why = start.time_format, start.why
    given = time_format if isinstance(time_format, str) else None
    try:
        seconds, form = _read(columns, given, start)
    except CoevoError as error:
        question = Question(f"{str(error).partition(': ')[2]} Which is it?")
        try:  # roughly, for the choice of a period
            seconds, form = _read(columns, None, start, DAY_FIRST.name)
        except CoevoError:
            return Moments(columns, np.full(len(columns[0]), np.nan), None, question)
        return Moments(columns, seconds, form, question)
    if form.name == "elapsed_s" and not time_format:
        time_format, why = form.name, "too small for epochs, so seconds since the study began"
    return Moments(columns, seconds, form, time_format, why)


def _format(column: Column) -> tuple[str | Question | None, str]:
    """For seasons, and for numbers whose size does not give their unit."""
    if column.holds_seasons:
        return SEASON.name, "each is dated to the start of its first year"
    if not column.is_numeric or column.holds_dates or column.holds_epochs or column.holds_years:
        return None, ""
    least, most = column.known_numbers.min(), column.known_numbers.max()
    if column.says(frozenset({"date"})) and column.lies_between(3_000, 60_000):
        if least > 25_000:
            return "excel", "the numbers are a spreadsheet's days"
        return Question(
            f"{column.name!r} holds numbers such as {column.shown()}. Are they days since 1960 "
            '("stata_td"), a spreadsheet\'s ("excel"), or other days ("elapsed_d")?'
        ), ""
    if unit := next((unit for unit in words.UNITS if column.says(frozenset({unit}))), None):
        return words.UNITS[unit], "the unit is in the column's name"
    if most - least <= _MOST_STEPS and most < 1e8:
        return "elapsed_d", "steps with no unit; each counts as a day, and results show no dates"
    if most - least < _DAY and most < 1e8:
        return "elapsed_s", "too small for epochs, so seconds since the study began"
    return None, ""


def _read(
    columns: list[Column], time_format: str | None, start: Moments | None, hint: str | None = None
) -> tuple[np.ndarray, TimeForm]:
    role = "until" if start else "time"
    keys = [role] if len(columns) == 1 else [f"{role}_{index}" for index in range(len(columns))]
    codes = pd.DataFrame({key: column.codes for key, column in zip(keys, columns, strict=True)})
    numbers = codes.groupby(keys, sort=False).ngroup().to_numpy()
    firsts = np.unique(numbers, return_index=True)[1]
    cells = {key: column.cells.take(firsts) for key, column in zip(keys, columns, strict=True)}
    engine = choose(embedded.session()) if find_spec("pysail") else choose(master="local[1]")
    with tempfile.TemporaryDirectory(prefix="coevo-") as folder:
        path = f"{folder}/times.parquet"
        pq.write_table(pa.table(cells | {"number": np.arange(len(firsts))}), path)
        wanted = {key: key for key in [*keys, "number"]}
        source = open_source(engine, "", Source(path=path), wanted, None, Location.of(folder))
        names = {key: column.name for key, column in zip(keys, columns, strict=True)}
        source = replace(source, label="", names=names)
        if start:
            source = without_open_ends(source, start.form)
            hint = hint or (start.form.name if start.form else None)
        form = form_of_columns(source, role, time_format, _STUDY, hint)
        micros = "(_micros - coalesce(_offset, 0)) / 1e6 AS seconds"
        read: Any = form.read(source.frame).selectExpr("number", micros).toPandas()
    return read.sort_values("number")["seconds"].to_numpy(float)[numbers], form
