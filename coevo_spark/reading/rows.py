"""Judges each row of a source: filtered, bad, a self-link, or a link."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from coevo_spark.reading.cells import category_or_null, text_or_null, trimmed
from coevo_spark.reading.formats.names import ID_KEYS, LINE
from coevo_spark.reading.nodes import Nodes
from coevo_spark.reading.numbers import plain_number
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.times.columns import form_of_columns
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.reading.times.until import refuse_unclear_ends, with_ends, without_open_ends
from coevo_spark.reading.where import mark_passing
from coevo_spark.study import Attributes, Groups, Relation, Study, Timed
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.periods import Span

LINK, FILTERED, BAD, SELF_LINK, REPEATED = range(5)
# Exact, so that sums of weights do not depend on the order of rows.
WEIGHT_TYPE = "decimal(33,18)"
# The time of a state link that has none.
NO_TIME = -(2**61)


@dataclass(frozen=True)
class Parsed:
    """A source with its values read, all but its ids."""

    source: Opened
    frame: DataFrame
    faults: dict[str, Column]
    """What can be wrong with a row, by the reason that is given for it."""
    forms: dict[str, TimeForm]

    def judged(self, nodes: Nodes, index: int) -> DataFrame:
        """Adds the ids' keys, `is_bad`, and the `reason` why a row is bad, if it is."""
        # Flags are lighter to carry through the joins than the cells that they are made from.
        flags = {f"fault{number}": fault for number, fault in enumerate(self.faults.values())}
        frame = self.frame.withColumns(flags | {"is_split": F.col(LINE).isNull()})
        ids = (key for key in ID_KEYS if key in self.source.names)
        faults = {"its line does not split into the source's columns": ~F.col("is_split")}
        faults |= {f"{key} is empty": F.col(f"{key}_key").isNull() for key in ids}
        faults |= dict(zip(self.faults, map(F.col, flags), strict=True))
        is_bad = (F.col("passes") | ~F.col("is_split")) & reduce(or_, faults.values())
        reason = F.coalesce(*(F.when(fault, reason) for reason, fault in faults.items()))
        return nodes.with_keys(frame, index).withColumns(
            {"is_bad": is_bad, "reason": F.when(is_bad, reason)}
        )


def parse(name: str, source: Opened, study: Study) -> Parsed:
    settings = source.settings
    if isinstance(settings, Attributes):
        return _parse_attributes(name, source, settings, study)
    assert isinstance(settings, Timed)
    faults, clock = dict(source.faults), Clock(study.timezone)
    forms: dict[str, TimeForm] = {}
    timed = source
    for key in (key for key in ("time", "until") if getattr(settings, key)):
        start = forms.get("time")
        timed = without_open_ends(timed, start) if key == "until" else timed
        form = form_of_columns(
            timed, key, settings.time_format, study, start.name if start else None
        )
        forms[key], is_unread = form, F.col(f"{key}_at").isNull()
        timed = timed.with_frame(form.with_instant(timed.frame, f"{key}_at", clock))
        if key == "time" and (settings.snapshots or not settings.is_state):
            faults["time is empty"] = F.when(is_unread, ~form.is_given)
        faults[f"{key} is unreadable"] = F.when(is_unread, form.is_given)
    frame = mark_passing(name, timed, study, forms)
    if settings.until:
        timed = timed.with_frame(frame)
        # A shared source is also parsed with all its filters at once, and so with others' rows.
        if settings.until_inclusive is None and settings.where == study.sources[name].where:
            refuse_unclear_ends(timed, forms["until"], clock)
        frame, faults["until is before time"] = with_ends(timed, settings, forms["until"], clock)
    if settings.action:
        action = trimmed(source.text("action"))
        revokes = F.when(_is_among(action, settings.grant, settings.revoke), False)
        revokes = revokes.when(_is_among(action, settings.revoke, settings.grant), True)
        frame = frame.withColumn("revokes", revokes)
        faults["action is in neither grant nor revoke"] = F.col("revokes").isNull()
    if isinstance(settings, Groups):
        label = text_or_null(source.text("group"))
        frame = frame.withColumn("label", label)
        faults["group is empty"] = label.isNull()
    if "weight" in source.names:
        # Sail casts no exponent to a decimal, so those go by way of a double.
        weight = (
            f"coalesce(try_cast(_weight AS {WEIGHT_TYPE}), "
            f"try_cast(try_cast(_weight AS DOUBLE) AS {WEIGHT_TYPE}))"
        )
        frame = frame.withColumn("_weight", plain_number(source, "weight"))
        frame = frame.withColumn("links", F.expr(weight))
        faults["weight is no number from 0 to 1e15"] = ~F.coalesce(
            F.col("links") >= 0, F.lit(False)
        )
    return Parsed(source, frame, faults, forms)


def _parse_attributes(name: str, source: Opened, settings: Attributes, study: Study) -> Parsed:
    frame, faults = mark_passing(name, source, study, {}), dict(source.faults)
    for index, (column, kind) in enumerate(settings.columns.items()):
        key, value = f"attributes_{index}", f"a{index}"
        if kind == "category":
            frame = frame.withColumn(value, category_or_null(source.text(key)))
        else:
            frame = frame.withColumn(value, plain_number(source, key))
            frame = frame.withColumn(value, F.expr(f"try_cast({value} AS DOUBLE)"))
            faults[f"{column} is no number"] = source.cell(key).isNotNull() & F.col(value).isNull()
    return Parsed(source, frame, faults, {})


def kept_rows(rows: DataFrame, is_state: bool, window: Span) -> DataFrame:
    """A state's rows from before the window are kept: they are its initial stock."""
    first = NO_TIME if is_state else window[0]
    return rows.where(f"status = {LINK} AND time >= {first}L AND time < {window[1]}L")


def row_status(is_self_link: Column | None = None) -> Column:
    status = F.when(F.col("is_bad"), BAD).when(~F.col("passes"), FILTERED)
    return (status if is_self_link is None else status.when(is_self_link, SELF_LINK)).otherwise(
        LINK
    )


def link_columns(relation: Relation) -> dict[str, Column]:
    """What is kept of a judged row, by name and type. Undirected pairs are put in order."""
    src, dst = F.col("src_key"), F.col("dst_key")
    status = row_status(is_self_link=src == dst)
    if not relation.directed:
        src, dst = F.least(src, dst), F.greatest(src, dst)
    columns = {"status int": status, "src int": src, "dst int": dst} | time_columns(relation)
    if relation.weight:
        columns[f"links {WEIGHT_TYPE}"] = F.col("links")
    return columns


def time_columns(settings: Timed) -> dict[str, Column]:
    """What says when a judged row holds, by name and type."""
    time = F.coalesce("time_at", F.lit(NO_TIME)) if settings.time else F.lit(NO_TIME)
    columns = {"time long": time}
    if settings.until:
        columns["until long"] = F.col("until_at")
    if settings.action:
        columns["revokes boolean"] = F.col("revokes")
    return columns


def narrowed(judged: DataFrame, columns: dict[str, Column]) -> tuple[DataFrame, str]:
    """Only the columns, which are given by name and type, and their schema."""
    named = (value.alias(field.split()[0]) for field, value in columns.items())
    return judged.select(*named), ", ".join(columns)


def _is_among(action: Column, values: list[str] | None, others: list[str] | None) -> Column:
    """Case is ignored, unless it is all that tells a value from one of the `others`."""
    own, rival = ({value.lower() for value in listed or ()} for listed in (values, others))
    if own & rival:
        return action.isin(values)
    return F.lower(action).isin(
        *sorted(own), *(f"{value}.0" for value in own if value.lstrip("-").isdigit())
    )
