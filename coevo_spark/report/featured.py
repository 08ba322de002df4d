"""The communities that are shown one by one, and the members and links of their pictures."""

from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.scan import any_of, parts, summed, totals
from coevo_spark.report.words import counted, shortened
from coevo_spark.store.schemas import SET

Key = tuple[Any, ...]

KEY = [*SET, "community"]
MOST_DRAWN = 30


class FeaturedCommunities:
    """Scans use a short test that lets other sets' communities of the same numbers through too:
    testing for each community on its own would take longer than all the rest of the report."""

    def __init__(self, data: ReportData) -> None:
        self._data = data
        roles = _roles(data)
        named = [dict(zip(KEY, key, strict=True)) for key in roles]
        self.where = any_of(
            picked(rows[0], *SET) | {"community": [row["community"] for row in rows]}
            for rows in grouped(named, *SET).values()
        )
        self._stored = data.run.read("communities", None, self.where).to_pylist()
        self.labels = {
            self._shown_key(row): _label(row, roles[key_of(row)]) for row in self._stored
        }
        self.sizes = {self._shown_key(row): row["size"] for row in self._stored}

    def curves(self, name: str, keys: list[str], values: list[str]) -> pa.Table:
        """`ReportData.curve_table` for each of these communities and each further key."""
        return self._data.curve_table(name, [*KEY, *keys], values, self.where)

    def drawn(self) -> tuple[dict[Key, list[str]], dict[Key, list[Row]]]:
        """The members to draw and the links among them, by shown basis, method and number.

        An activity's links are its total, and a state's those that are live at the last close.
        """
        nodes = self._members()
        members = {
            self._shown_key(rows[0]): sorted(row["node"] for row in rows)
            for rows in grouped(nodes, *KEY).values()
        }
        ids = list({row["node"] for row in nodes})
        where = any_of([_numbers(nodes) | {"src": ids, "dst": ids}] if nodes else [])
        keys = [*KEY, "relation", "src", "dst"]
        sums = totals(self._data.run, "internal_links", keys, ["links"], where)
        found = self._data.shown(sums.filter(self.where & (ds.field("links") > 0)))
        links = {
            key: [link for link in rows if link["src"] in among and link["dst"] in among]
            for key, rows in grouped(found, *KEY).items()
            for among in [set(members.get(key, ()))]
        }
        return members, links

    def _members(self) -> list[Row]:
        """All of a small community, and those of a large one who are in the most rows of links."""
        run = self._data.run
        small = any_of(picked(row, *KEY) for row in self._stored if row["size"] <= MOST_DRAWN)
        large = [picked(row, *KEY) for row in self._stored if row["size"] > MOST_DRAWN]
        nodes: list[Row] = run.read("members", [*KEY, "node"], small).to_pylist()
        if not large:
            return nodes
        columns = {key: ds.field(key) for key in (*KEY, "src", "dst")} | {"rows": ds.scalar(1)}
        ends = (
            part.select([*KEY, end, "rows"]).rename_columns([*KEY, "node", "rows"])
            for part in parts(run, "internal_links", columns, any_of([_numbers(large)]))
            for end in ("src", "dst")
        )
        return nodes + _top(summed(ends, [*KEY, "node"]), large, "rows", "node", MOST_DRAWN)

    def _shown_key(self, row: Row) -> Key:
        return (self._data.names[row["basis"]], row["method"], row["community"])


@lru_cache(maxsize=1)
def featured_in(data: ReportData) -> FeaturedCommunities:
    return FeaturedCommunities(data)


def key_of(row: Row) -> Key:
    return tuple(row[key] for key in KEY)


def _roles(data: ReportData) -> dict[Key, list[str]]:
    selection = data.selection
    if selection.community:
        return {(basis, *selection.community): [] for basis in selection.bases}
    sets = data.run.read("sets", SET, data.selected("sets")).to_pylist()
    # Communities are numbered by falling size.
    roles: dict[Key, list[str]] = {
        (row["basis"], row["method"], number): ["among the largest"]
        for row in sets
        for number in range(selection.featured)
    }
    if "events" not in data.run.folders:
        return roles
    scores = totals(data.run, "events", KEY, ["threshold"], data.selected("sets"))
    # Rounded, so that the order of summation cannot break a tie.
    scores = scores.append_column("score", pc.round(scores["threshold"], 6))
    for row in _top(scores, sets, "score", "community", selection.featured):
        roles.setdefault(key_of(row), []).append("eventful")
    return roles


def _numbers(communities: list[Row]) -> Row:
    return {"community": sorted({row["community"] for row in communities})}


def _top(table: pa.Table, cases: list[Row], score: str, then: str, count: int) -> list[Row]:
    order = [(score, "descending"), (then, "ascending")]
    best = (table.filter(any_of([case])).sort_by(order)[:count] for case in cases)
    return [row for rows in best for row in rows.to_pylist()]


def _label(community: Row, roles: list[str]) -> str:
    name = shortened(community["label"]) if community["label"] else f"No. {community['community']}"
    return ", ".join([name, counted(community["size"], "member"), *roles])
