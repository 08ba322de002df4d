"""The communities that the page lists, and those of them that it draws one by one."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from coevo_spark.report.columns import codes_of, places_in_runs, rows_in, with_columns
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.scan import any_of, totals
from coevo_spark.report.words import community_name, counted
from coevo_spark.store.schemas import SET

Key = tuple[Any, ...]

KEY = [*SET, "community"]
# Readers look their own groups up by name, so each detected set gets a tenth of their room.
_ROOM_OF_GROUPS = 10
_MOST_EVENTFUL = _ALWAYS_DRAWN = 3


class FeaturedCommunities:
    """The sets take turns to add their next largest community, until the selection is full.

    Attributes
    ----------
    listed, drawn
        Rows of `communities` in that order, with the number of their `events`.
    """

    def __init__(self, data: ReportData) -> None:
        self._data, selection = data, data.selection
        where = data.selected("communities")
        if selection.community:
            where &= any_of([dict(zip(KEY[1:], selection.community, strict=True))])
        ranked = _in_turns(_with_events(data, data.run.read("communities", None, where)))
        self.listed = ranked[: max(selection.listed, len(data.sets))]
        # The links of giant communities take long to read, so only a set's first few may be such.
        is_cheap = within_members(self.listed, selection.members // 2)
        is_cheap |= self.listed["turn"].to_numpy() < _ALWAYS_DRAWN
        self.drawn = self.listed.filter(is_cheap)[: max(selection.drawn, len(data.sets))]

    @cached_property
    def where(self) -> ds.Expression:
        """Selects the drawn communities' rows of a stored table."""
        return any_of(
            picked(rows[0], *SET) | {"community": [row["community"] for row in rows]}
            for rows in grouped(rows_in(self.drawn.select(KEY)), *SET).values()
        )

    @cached_property
    def numbers(self) -> ds.Expression:
        """A far quicker test, which lets other sets' communities of the same numbers through."""
        if len(self.drawn) == sum(row["communities"] for row in self._data.all_sets):
            return ds.scalar(True)
        return any_of([{"community": self.drawn["community"].unique()}])

    @cached_property
    def labels(self) -> dict[Key, str]:
        return {key_of(row): _label(row) for row in self._data.shown(self.drawn)}

    def curves(self, name: str, keys: list[str], values: list[str]) -> pa.Table:
        """`ReportData.curve_table` for each drawn community and each further key."""
        points = self._data.curve_table(name, [*KEY, *keys], values, self.numbers)
        return points.filter(rows_among(points, self._data.renamed(self.drawn)) >= 0)


@lru_cache(maxsize=1)
def featured_in(data: ReportData) -> FeaturedCommunities:
    return FeaturedCommunities(data)


def key_of(row: Row) -> Key:
    return tuple(row[key] for key in KEY)


def rows_among(table: pa.Table, communities: pa.Table) -> np.ndarray:
    """For each row of `table`, its community's row in `communities`, or -1."""
    names = [communities[key].unique() for key in KEY]
    # The last place on each axis, where the code -1 leads, stays empty.
    rows = np.full([len(values) + 1 for values in names], -1)

    def codes(of: pa.Table) -> tuple[np.ndarray, ...]:
        return tuple(codes_of(of[key], values) for key, values in zip(KEY, names, strict=True))

    rows[codes(communities)] = np.arange(len(communities))
    found: np.ndarray = rows[codes(table)]
    return found


def within_members(communities: pa.Table, most: int) -> np.ndarray:
    """Which of them to keep for at most so many members. The sets share these evenly."""
    sets, sizes = _set_numbers(communities), communities["size"].to_numpy()
    so_far = np.zeros(len(sizes))
    for number in np.unique(sets):
        so_far[sets == number] = np.cumsum(sizes[sets == number])
    order = np.argsort(so_far / _room(communities), kind="stable")
    is_kept: np.ndarray = np.cumsum(sizes[order]) <= most
    return is_kept[np.argsort(order)]


def _with_events(data: ReportData, communities: pa.Table) -> pa.Table:
    """An event adds the highest λ that it passes to its community's `score`."""
    if "events" not in data.run.folders:
        return with_columns(communities, score=np.zeros(len(communities)))
    sums = totals(data.run, "events", KEY, ["threshold"], data.selected("sets"))
    # Rounded, so that the order of summation cannot break a tie.
    sums = with_columns(sums.select(KEY), events=sums["rows"], score=pc.round(sums["threshold"], 6))
    joined = communities.join(sums, KEY, use_threads=False)
    return with_columns(joined, score=joined["score"].fill_null(0))


def _in_turns(communities: pa.Table) -> pa.Table:
    communities = communities.sort_by([(key, "ascending") for key in KEY])
    sets = _set_numbers(communities)

    def ranks(column: str) -> np.ndarray:
        order = np.lexsort((-communities[column].to_numpy(), sets))
        return places_in_runs(sets[order])[np.argsort(order)]

    turn = ranks("size") / _room(communities)
    by_score = ranks("score")
    is_eventful = (by_score < _MOST_EVENTFUL) & (communities["score"].to_numpy() > 0)
    turn = np.where(is_eventful, np.minimum(turn, by_score + 0.5), turn)
    return with_columns(communities, turn=turn).take(np.argsort(turn, kind="stable"))


def _set_numbers(communities: pa.Table) -> np.ndarray:
    names = pc.binary_join_element_wise(*(communities[key] for key in SET), "/")
    return codes_of(names, names.unique())


def _room(communities: pa.Table) -> np.ndarray:
    return np.where(pc.equal(communities["method"], "given").to_numpy(), _ROOM_OF_GROUPS, 1)


def _label(community: Row) -> str:
    return f"{community_name(community)}, {counted(community['size'], 'member')}"
