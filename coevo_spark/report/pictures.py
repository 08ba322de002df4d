"""The members and links in the pictures of single communities, for all of them at once."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from coevo_spark.report.columns import codes_of, places_in_runs
from coevo_spark.report.data import ReportData
from coevo_spark.report.featured import KEY, featured_in, rows_among
from coevo_spark.report.scan import coded_parts

MOST_DRAWN = 30


@dataclass(frozen=True)
class Pictures:
    """A picture is a row of the drawn communities, and a place is a seat on its circle."""

    ids: pa.Array
    sizes: np.ndarray
    """How many people were ever in each community."""
    members: dict[str, np.ndarray]
    """By picture and place: `picture`, `place`, and `node`, which is a position in `ids`."""
    links: dict[str, np.ndarray]
    """`relation` as a position in the study, `links`, and the positions `one` and `other` in
    `members`. An activity's links are its total, and a state's those live at the last close."""


def pictures(data: ReportData) -> Pictures:
    """All of a small community, and those of a large one who have the most links inside it."""
    featured = featured_in(data)
    stays = data.run.read("members", [*KEY, "node"], featured.numbers)
    picture = rows_among(stays, featured.drawn)
    nodes = stays["node"].filter(picture >= 0)
    ids = nodes.unique().sort()
    # A member is one number, made of the picture and the node.
    width = max(1, len(ids))
    members = np.unique(picture[picture >= 0] * width + codes_of(nodes, ids))
    relation, ends, links = _pairs(data, ids, members)

    totals = np.bincount(ends.ravel(), np.tile(links, 2), len(members))
    order = np.lexsort((-totals, members // width))
    seat = places_in_runs(members[order] // width)[np.argsort(order)]
    is_drawn = (seat[ends] < MOST_DRAWN).all(axis=0)
    relation, ends, links = relation[is_drawn], ends[:, is_drawn], links[is_drawn]

    picture, kept = members // width, np.flatnonzero(seat < MOST_DRAWN)
    near = np.zeros((len(featured.drawn), MOST_DRAWN, MOST_DRAWN), np.float32)
    near[picture[kept], seat[kept], seat[kept]] = 1
    for one, other in (ends, ends[::-1]):
        near[picture[one], seat[one], seat[other]] = 1
    place = _neighbours_together(near)[picture[kept], seat[kept]]
    order = np.lexsort((place, picture[kept]))
    kept, position = kept[order], np.zeros(len(members), np.int64)
    position[kept] = np.arange(len(kept))
    one, other = np.sort(position[ends], axis=0)
    in_order = np.argsort((relation * len(kept) + one) * len(kept) + other)
    columns = {"relation": relation, "one": one, "other": other, "links": links}
    return Pictures(
        ids,
        np.bincount(picture, minlength=len(near)),
        {"picture": picture[kept], "place": place[order], "node": members[kept] % width},
        {name: column[in_order] for name, column in columns.items()},
    )


def _pairs(
    data: ReportData, ids: pa.Array, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each linked pair in each relation: the relation, its two `members`, and its links."""
    featured = featured_in(data)
    relations = pa.array(list(data.study["relations"]), pa.string())
    shape = [max(1, len(axis)) for axis in (featured.drawn, relations, ids, ids)]

    def sums_in(part: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        """One number for each pair is several times quicker to sum by than six columns."""
        picture = rows_among(part, featured.drawn)
        part, picture = part.filter(picture >= 0), picture[picture >= 0]
        src, dst = (codes_of(part[end], ids) for end in ("src", "dst"))
        pair = picture * shape[1] + codes_of(part["relation"], relations)
        pair = (pair * shape[2] + np.minimum(src, dst)) * shape[3] + np.maximum(src, dst)
        return _summed(pair, part["links"].to_numpy())

    columns = [*KEY, "relation", "src", "dst", "links"]
    found = coded_parts(data.run, "internal_links", columns, featured.numbers)
    pairs, links = _summed(*map(np.concatenate, zip(*map(sums_in, found), strict=True)))
    picture, relation, *nodes = np.unravel_index(pairs[links > 0], shape)
    return relation, np.searchsorted(members, picture * shape[2] + nodes), links[links > 0]


def _summed(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and the sum of each one's values."""
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[firsts]], np.add.reduceat(values[order], firsts)


def _neighbours_together(near: np.ndarray) -> np.ndarray:
    """Each seat's place. A member is followed by the one whose neighbours are most alike."""
    degrees, every = near.sum(axis=2), np.arange(len(near))
    is_free, likeness = degrees > 0, degrees
    places = np.zeros(degrees.shape, np.int64)
    for place in range(MOST_DRAWN):
        seat = np.where(is_free, likeness, -1).argmax(axis=1)
        places[every, seat] += place * is_free[every, seat]
        is_free[every, seat] = False
        shared = np.einsum("psn,pn->ps", near, near[every, seat])
        likeness = shared / np.maximum(1, degrees + degrees[every, seat, None] - shared)
    return places
