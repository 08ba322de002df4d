"""Clans that are born, split, merge and die, and the chat of their members.

They change between steps of four weeks, and have nothing to do with guilds, trust or trade.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from coevo_spark.simulate.world import World

STEP_WEEKS = 4
NO_CLAN = -1
_SMALLEST, _LARGEST = 10, 60
_SPLIT_OFF = 0.4
_QUIETER = 0.5  # who is about to move sends this share of the usual messages


@dataclass(frozen=True, eq=False)
class ClanStep:
    clan_of: np.ndarray
    """By person, up to the last one so far."""
    changes: dict[int, str]
    """By clan: "born", "split", "merges" or "dissolves", between the step before and this one."""
    src: np.ndarray
    dst: np.ndarray


def clan_steps(world: World) -> Iterator[ClanStep]:
    """One for each four weeks that the log touches."""
    rng = np.random.default_rng([world.seed, 2])
    clan_of = np.repeat(np.arange(world.clans), _sizes(world.clans, rng))
    changes: dict[int, str] = {}
    clans = world.clans
    for _ in range(0, world.weeks, STEP_WEEKS):
        will_move = (clan_of != NO_CLAN) & (rng.random(len(clan_of)) < world.movers)
        yield ClanStep(clan_of, changes, *_chat(world, clan_of, will_move, rng))
        clan_of, changes = _changed(world, clan_of, will_move, clans, rng)
        clans = max([clans - 1, *changes]) + 1


def _sizes(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.integers(_SMALLEST, _LARGEST + 1, count)


def _changed(
    world: World, clan_of: np.ndarray, will_move: np.ndarray, clans: int, rng: np.random.Generator
) -> tuple[np.ndarray, dict[int, str]]:
    """No clan takes part in two changes at once. New ones are numbered from `clans`."""
    sizes = np.bincount(clan_of[clan_of != NO_CLAN], minlength=clans)
    free = rng.permutation(np.flatnonzero(sizes)).tolist()
    splits, merges, deaths, births = rng.binomial(
        len(free), [world.splits, world.merges, world.deaths, world.births]
    )
    clan_of, changes = clan_of.copy(), {}
    for clan in [clan for clan in free if sizes[clan] * _SPLIT_OFF >= _SMALLEST][:splits]:
        members = rng.permutation(np.flatnonzero(clan_of == clan))
        clan_of[members[: int(len(members) * _SPLIT_OFF)]] = clans
        changes[clans], clans = "split", clans + 1
        free.remove(clan)
    for _ in range(min(merges, len(free) // 2)):
        smaller, larger = sorted((free.pop(), free.pop()), key=sizes.__getitem__)
        clan_of[clan_of == smaller], changes[smaller] = larger, "merges"
    for clan in free[: min(deaths, len(free) - 1)]:
        clan_of[clan_of == clan], changes[clan] = NO_CLAN, "dissolves"
    moves = will_move & (clan_of != NO_CLAN)
    clan_of[moves] = rng.choice(clan_of[clan_of != NO_CLAN], moves.sum())
    born = np.arange(clans, clans + births)
    changes |= dict.fromkeys(born.tolist(), "born")
    return np.concatenate([clan_of, np.repeat(born, _sizes(births, rng))]), changes


def _chat(
    world: World, clan_of: np.ndarray, will_move: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Who has no clan has left the game."""
    members = np.flatnonzero(clan_of != NO_CLAN)
    members = members[np.argsort(clan_of[members], kind="stable")]
    sizes = np.bincount(clan_of[members])
    src = np.repeat(members, rng.poisson(world.chat * np.where(will_move[members], _QUIETER, 1)))
    first, size = (sizes.cumsum() - sizes)[clan_of[src]], sizes[clan_of[src]]
    is_stray = rng.random(len(src)) < world.stray
    dst = members[
        np.where(is_stray, rng.integers(len(members), size=len(src)), first + rng.integers(size))
    ]
    return src[src != dst], dst[src != dst]
