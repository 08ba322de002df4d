"""The table in which a reader finds a community, by its label, its number or a member."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from coevo_spark.report.columns import codes_of, with_columns
from coevo_spark.report.data import ReportData
from coevo_spark.report.featured import KEY, featured_in, rows_among, within_members
from coevo_spark.report.scan import any_of
from coevo_spark.report.words import counted, moment, shown_texts

_COLUMNS = [*KEY, "panel", "label", "size", "events", "stability", "since", "until", "drawn"]


@dataclass(frozen=True)
class LookUp:
    communities: pa.Table
    """By set."""
    members: pa.Table
    """A `node` for each stay, with its community's `row`. It is empty without member ids."""
    left_out: list[str]


def look_up(data: ReportData) -> LookUp | None:
    if not {"communities", "members"} <= data.run.folders.keys():
        return None
    featured = featured_in(data)
    listed = featured.listed
    if not len(listed):
        return None
    with_members = listed.filter(within_members(listed, data.selection.members))
    stays = _stays(data, with_members)
    communities = with_columns(
        listed,
        label=shown_texts(listed["label"]),
        drawn=rows_among(listed, featured.drawn) >= 0,
        **_lives(data, listed),
    )
    if "events" in listed.column_names:
        is_fixed = communities["since"].is_null()
        events = pc.if_else(is_fixed, listed["events"].fill_null(0), None)
        communities = with_columns(communities, events=events)
    communities = data.shown_table(communities)
    # The page opens on the first, so the bases stand as in the menus.
    bases = pa.array([data.names[basis] for basis in data.selection.bases])
    communities = communities.take(np.argsort(codes_of(communities["basis"], bases), kind="stable"))
    present = [name for name in _COLUMNS if name in communities.column_names]
    members = data.shown_table(stays).drop_columns("panel")
    members = with_columns(members, row=rows_among(members, communities)).drop_columns(KEY)
    return LookUp(communities.select(present), members, _left_out(data, len(with_members)))


def _stays(data: ReportData, communities: pa.Table) -> pa.Table:
    if not data.member_ids:
        return communities.select(KEY)[:0]
    where = data.selected("members") & any_of([{"community": communities["community"].unique()}])
    stays = data.run.read("members", None, where)
    stays = stays.filter(rows_among(stays, communities) >= 0)
    ends = [end for end in ("since", "until") if end in stays.column_names]
    stays = stays.sort_by([(key, "ascending") for key in ("node", *ends)])
    dates = {end: _dates(data, stays[end]) for end in ends}
    return with_columns(stays, node=shown_texts(stays["node"]), **dates)


def _lives(data: ReportData, communities: pa.Table) -> dict[str, pa.Array]:
    """When each dated community first had members, and when it last had."""
    if not data.dated_sets:
        return {end: pa.nulls(len(communities), pa.string()) for end in ("since", "until")}
    stays = data.run.read("members", [*KEY, "since", "until"], ds.field("since").is_valid())
    stays = with_columns(stays, until=stays["until"].fill_null(len(data.periods)))
    lives = stays.group_by(KEY, use_threads=False).aggregate([("since", "min"), ("until", "max")])
    rows = rows_among(communities, lives)
    lives = lives.take(pa.array(rows, mask=rows < 0))
    return {"since": _dates(data, lives["since_min"]), "until": _dates(data, lives["until_max"])}


def _dates(data: ReportData, periods: pa.ChunkedArray) -> pa.Array:
    """The start of each period. The one after the last starts where the study ends."""
    if data.has_dates:
        edges = [*(moment(row["start"]) for row in data.periods), moment(data.periods[-1]["end"])]
    else:
        edges = [f"period {period}" for period in range(len(data.periods) + 1)]
    return pc.take(pa.array(edges), periods)


def _left_out(data: ReportData, with_members: int) -> list[str]:
    featured, total = featured_in(data), sum(row["communities"] for row in data.all_sets)
    counts = {"lists": len(featured.listed), "draws": len(featured.drawn)}
    if data.member_ids:
        counts["names the members of"] = with_members
    cuts = [f"{verb} {count:,}" for verb, count in counts.items() if count < total]
    if cuts:
        cuts[0] += f" of the {counted(total, 'community', 'communities')}"
    return cuts
