"""Who links to whom: guilds, their friends, merchants and passing customers.

A world is a row of districts, each at most the paper's size, so memory does not grow with scale.
The constants are per unit of scale, and are fitted to the paper's counts of nodes and links.
"""

import math
from typing import NamedTuple

import numpy as np

from coevo_spark.simulate.world import World

_PLAYERS = 190_000
_GUILDS = 2_700
_LARGEST_GUILD = 80
_MERCHANTS = 1_500
_FRIENDS = 16_100  # outsiders who have a trust link with one guild member
_COUPLES = 8_000  # outsiders, in twos, who trust only each other
_ALLIANCES = 1_000  # trust links between guilds
_REGULARS = 38_500  # outsiders who return to the same merchants
_REGULAR_PAIRS = 68_000
_CASUAL_TRADES = 1_060_000

NO_GUILD = -1


class Links(NamedTuple):
    """Links that have no times yet. A link is busy when its `guild` is."""

    src: np.ndarray
    dst: np.ndarray
    guild: np.ndarray


class District:
    """Players numbered from `first_player`: guild members, then merchants, then the others."""

    def __init__(self, world: World, index: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._districts = district_count(world)
        self._scale = world.scale / self._districts
        self._players = self._scaled(_PLAYERS)
        self.first_player = index * self._players
        self.guilds = self._scaled(_GUILDS)
        self._sizes = np.minimum(3 + 8.3 * rng.pareto(2.8, self.guilds), _LARGEST_GUILD).astype(int)
        self.guild_of_member = np.repeat(np.arange(self.guilds), self._sizes)
        self._members = len(self.guild_of_member)
        self._first_outsider = self._members + self._scaled(_MERCHANTS)
        self._ties = self._guild_ties()

    def trust(self) -> Links:
        """Distinct directed pairs."""
        rng = self._rng
        friends, couples = self._scaled(_FRIENDS), self._scaled(_COUPLES)
        outsiders = rng.permutation(np.arange(self._first_outsider, self._players))
        hosts = rng.choice(self._members_of_largest(0.6), friends)
        allies = rng.choice(self._members_of_largest(0.15), (2, self._scaled(_ALLIANCES)))
        allies = allies[:, self.guild_of_member[allies[0]] != self.guild_of_member[allies[1]]]
        src, dst, guild = _concatenate(
            self._both_ways(self._ties, 0.53),
            self._both_ways(Links(hosts, outsiders[:friends], self.guild_of_member[hosts]), 0.1),
            self._both_ways(_unguilded(*outsiders[friends:][: 2 * couples].reshape(2, -1)), 0.2),
            _unguilded(*np.unique(allies, axis=1)),
        )
        return Links(src + self.first_player, dst + self.first_player, guild)

    def trade(self) -> Links:
        """One link for each trade."""
        rng = self._rng
        appetite = rng.lognormal(2.2, 0.8, self.guilds)[self._ties.guild]
        within_guilds = rng.poisson(appetite * rng.gamma(3, 1 / 3, len(appetite)) + 2)
        regulars = self._regular_pairs()
        visits = 4 + rng.geometric(0.15, len(regulars.src))
        src, dst, guild = _concatenate(
            Links(*(np.repeat(column, within_guilds) for column in self._ties)),
            Links(*(np.repeat(column, visits) for column in regulars)),
            self._casual_trades(),
        )
        src, dst = src + self.first_player, dst + self.first_player
        sells = rng.random(len(src)) < 0.5
        return Links(np.where(sells, src, dst), np.where(sells, dst, src), guild)

    def _guild_ties(self) -> Links:
        """Each member knows two earlier members, and mostly the second through the first."""
        rng = self._rng
        member = np.arange(self._members)
        founder = (np.cumsum(self._sizes) - self._sizes)[self.guild_of_member]
        sponsor, other = founder + (rng.random((2, self._members)) * (member - founder)).astype(int)
        second = np.where(rng.random(self._members) < 0.88, sponsor[sponsor], other)
        second = np.where(member - founder == 2, 2 * founder + 1 - sponsor, second)
        pairs = np.unique(np.tile(member, 2) * self._members + np.concatenate([sponsor, second]))
        src, dst = np.divmod(pairs, self._members)
        src, dst = src[src != dst], dst[src != dst]
        return Links(src, dst, self.guild_of_member[src])

    def _members_of_largest(self, share: float) -> np.ndarray:
        return np.flatnonzero(
            self._sizes[self.guild_of_member] >= np.quantile(self._sizes, 1 - share)
        )

    def _regular_pairs(self) -> Links:
        rng = self._rng
        regulars, pairs = self._scaled(_REGULARS), self._scaled(_REGULAR_PAIRS)
        customer = self._first_outsider + np.arange(pairs) % regulars
        in_guild = rng.random(pairs) < 0.008
        customer[in_guild] = rng.integers(self._members, size=in_guild.sum())
        merchants = self._first_outsider - self._members
        merchant = self._members + (merchants * rng.random(pairs) ** 2.5).astype(int)
        # Some customers travel, which joins the districts into one component.
        abroad = rng.integers(self._districts, size=pairs) * self._players - self.first_player
        merchant += np.where(rng.random(pairs) < 0.05, abroad, 0)
        return _unguilded(customer[customer != merchant], merchant[customer != merchant])

    def _casual_trades(self) -> Links:
        rng = self._rng
        activity = rng.lognormal(0, 1.15, self._players)
        counts = rng.poisson(activity * (2 * self._scaled(_CASUAL_TRADES) / activity.sum()))
        ends = rng.permutation(np.repeat(np.arange(self._players), counts))
        src, dst = ends[: len(ends) // 2 * 2].reshape(2, -1)
        return _unguilded(src[src != dst], dst[src != dst])

    def _both_ways(self, links: Links, share: float) -> Links:
        returned = self._rng.random(len(links.src)) < share
        back = Links(links.dst[returned], links.src[returned], links.guild[returned])
        return _concatenate(links, back)

    def _scaled(self, count: int) -> int:
        return max(1, round(count * self._scale))


def district_count(world: World) -> int:
    return math.ceil(world.scale)


def player_count(world: World) -> int:
    return round(_PLAYERS * world.scale)


def _unguilded(src: np.ndarray, dst: np.ndarray) -> Links:
    return Links(src, dst, np.full(len(src), NO_GUILD))


def _concatenate(*parts: Links) -> Links:
    return Links(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))
