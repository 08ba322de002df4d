"""Seeded graphs for the detection benchmark. Each is an array with a row for each link."""

import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World

_MIN_LINKS = {"trust": 1, "trade": 5}
# A guild's size follows a power law between these bounds.
_SMALLEST_GUILD, _LARGEST_GUILD = 3, 60


def simulated(relation: str, scale: float = 1) -> np.ndarray:
    """The detection graph of "trust" or "trade" in the simulator's world; 1 is the paper's size."""
    with tempfile.TemporaryDirectory() as folder:
        write_world(World(scale=scale, format="parquet"), Path(folder))
        log = pd.read_parquet(Path(folder, f"{relation}.parquet"), columns=["src", "dst"])
    src, dst = log.to_numpy(np.int64).T
    pairs, links = np.unique(np.minimum(src, dst) << 32 | np.maximum(src, dst), return_counts=True)
    pairs = pairs[links >= _MIN_LINKS[relation]]
    return simple(np.random.default_rng(1), pairs >> 32, pairs & 0xFFFFFFFF)


def clustered(links: int) -> np.ndarray:
    """Dense guilds that share members, and some hubs. Repeats leave fewer edges than `links`."""
    random = np.random.default_rng(3)
    nodes = links // 12
    src = random.integers(nodes, size=links)
    kind = random.random(links)
    second_guild = random.permutation(nodes)
    second_mates = second_guild[_guild_mates(random, nodes, np.argsort(second_guild)[src])]
    hubs = (nodes * random.random(links) ** 4).astype(np.int64)
    dst = np.select(
        [kind < 0.6, kind < 0.9], [_guild_mates(random, nodes, src), second_mates], hubs
    )
    return simple(random, src, dst)


def preferential_attachment(links: int, per_node: int = 4) -> np.ndarray:
    """Each link goes from a new node to one end of an earlier link."""
    random = np.random.default_rng(4)
    src = np.arange(links) // per_node + 1
    earlier_end = (random.random(links) * 2 * np.arange(links)).astype(np.int64)
    copied, takes_src = earlier_end // 2, earlier_end % 2 == 0
    dst = np.where(takes_src, src[copied], -1)
    dst[0] = 0
    while (unknown := np.flatnonzero(dst < 0)).size:
        dst[unknown] = dst[copied[unknown]]
    return simple(random, src, dst)


def clique(members: int) -> np.ndarray:
    return np.array(list(combinations(range(members), 2)))


def multipartite(parts: int, size: int) -> np.ndarray:
    pairs = clique(parts * size)
    return pairs[pairs[:, 0] % parts != pairs[:, 1] % parts]


def dense_random(nodes: int, density: float) -> np.ndarray:
    pairs = clique(nodes)
    return pairs[np.random.default_rng(5).random(len(pairs)) < density]


def star(leaves: int) -> np.ndarray:
    """With one edge between two leaves."""
    return np.array([(1, 2), *((0, leaf) for leaf in range(1, leaves + 1))])


def windmill(triangles: int) -> np.ndarray:
    """Triangles that share one node."""
    blades = [(0, 2 * blade + 1, 2 * blade + 2) for blade in range(triangles)]
    return np.array([pair for blade in blades for pair in combinations(blade, 2)])


def _guild_mates(random: np.random.Generator, nodes: int, of: np.ndarray) -> np.ndarray:
    """Cuts the nodes into guilds, and draws a member of the guild of each node in `of`."""
    sizes = np.minimum(_SMALLEST_GUILD * (1 + random.pareto(1.3, nodes)), _LARGEST_GUILD)
    bounds = np.minimum(np.append(0, sizes.astype(np.int64).cumsum()), nodes)
    guild = np.searchsorted(bounds, of, side="right") - 1
    return random.integers(bounds[guild], bounds[guild + 1])


def simple(random: np.random.Generator, src: np.ndarray, dst: np.ndarray) -> np.ndarray:
    """Without repeats or self-links, and with rows and node numbers shuffled."""
    pairs = np.sort((np.minimum(src, dst) << 32 | np.maximum(src, dst))[src != dst])
    pairs = random.permutation(pairs[np.diff(pairs, prepend=-1) > 0])
    number = random.permutation(max(src.max(), dst.max()) + 1)
    return number[np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF])]
