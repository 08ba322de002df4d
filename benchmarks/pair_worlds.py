"""Two logs between the same pairs of people, in which it is known which comes first."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from coevo_spark.timeline.length import DAY, SECOND

START = 1_136_160_000 * SECOND  # Monday, 2 January 2006

Stamps = Literal["exact", "date", "next midnight"]

_SERVERS, _SESSIONS = 5, 4
_PAIRS_AT_ONCE = 20_000


@dataclass(frozen=True)
class PairWorld:
    """Without `echo`, neither log leads, whatever else is set. Lengths of time are in days."""

    pairs: int = 1_000
    days: int = 259
    links: tuple[float, float] = (10, 5)
    """The mean numbers of a and of b in a pair, roughly. Pairs differ widely in both."""
    b_is_tie: bool = False
    """Only a pair's first b is logged, as the start of a tie."""
    sessions: float = 0
    """The mean length of the sessions in which a pair has all its events. They start sharply."""
    outside_sessions: float = 0
    """The share of a's links that fall at any time instead."""
    offspring: float = 0
    """The mean number of further events of either kind that an event sets off within hours."""
    own_offspring: float = 0
    """The same for events of its own kind."""
    own_delays: tuple[float, float] = (0.1, 0.1)
    """Their mean delays for a and for b. Beside shared bursts, unequal ones are a true lead."""
    rhythms: bool = False
    """b peaks four hours after a each day, and a day after it each week."""
    weekdays: bool = False
    """a happens on Fridays only, and b on Saturdays."""
    lifetimes: bool = False
    """Each pair is in touch for a part of the time, while a declines and b grows sevenfold."""
    server_shocks: float = 0
    """The standard deviation of weekly log shocks to each kind on each of five servers."""
    one_offs: bool = False
    """Three times, a fifth of all pairs have an a on one day, and a fifth a b on the next."""
    late_log: bool = False
    """b is not logged for the first two fifths of the time, and the study does not say so."""
    bot: bool = False
    """One pair has as many a as all others together, all in the early morning."""
    stamps: tuple[Stamps, Stamps] = ("exact", "exact")
    echo: float = 0
    """The share of a's links that set off a b."""
    delay: float = 0
    """After how long they do so, give or take a tenth."""

    @property
    def window(self) -> tuple[int, int]:
        return START, START + self.days * DAY


class _Events(NamedTuple):
    pair: np.ndarray
    day: np.ndarray
    is_b: np.ndarray

    def only(self, chosen: np.ndarray) -> "_Events":
        return _Events(*(column[chosen] for column in self))


def pair_logs(world: PairWorld, seed: int) -> tuple[pa.Table, pa.Table]:
    """The logs of a and of b: src, dst and time, in microseconds and whole seconds."""
    rng = np.random.default_rng(seed)
    shocks = np.exp(rng.normal(0, world.server_shocks, (_SERVERS, world.days // 7 + 1, 2)))
    shocks = np.minimum(shocks / np.quantile(shocks, 0.95), 1)
    parts = [
        _background(world, np.arange(first, min(first + _PAIRS_AT_ONCE, world.pairs)), shocks, rng)
        for first in range(0, world.pairs, _PAIRS_AT_ONCE)
    ]
    events = _joined(*parts, *_extras(world, rng))
    echoed = events.only(~events.is_b & (rng.random(len(events.day)) < world.echo))
    delays = world.delay * rng.uniform(0.9, 1.1, len(echoed.day))
    events = _joined(events, _Events(echoed.pair, echoed.day + delays, ~echoed.is_b))
    events = events.only(events.day < world.days)
    a, b = events.only(~events.is_b), events.only(events.is_b)
    if world.b_is_tie:
        b = b.only(np.argsort(b.day))
        b = b.only(np.unique(b.pair, return_index=True)[1])
    if world.late_log:
        b = b.only(b.day >= 0.4 * world.days)
    people = _people(world.pairs, rng)
    return _log(a, people, world.stamps[0], rng), _log(b, people, world.stamps[1], rng)


def _background(
    world: PairWorld, pairs: np.ndarray, shocks: np.ndarray, rng: np.random.Generator
) -> _Events:
    """Events are drawn at a multiple of their rates, and then thinned by the calendar."""
    trial = _Events(*(rng.integers(0, high, 5_000) for high in (_SERVERS, world.days * 24, 2)))
    kept = _calendar(world, _Events(trial.pair, trial.day / 24, trial.is_b == 1), shocks).mean()
    parents = (1 - world.offspring) * (1 - world.own_offspring)
    rates = rng.gamma(2, 0.5, (len(pairs), 1)) * rng.gamma(4, 0.25, (len(pairs), 2)) * world.links
    share_of_b = rates[:, 1] / rates.sum(axis=1)
    pair = np.repeat(np.arange(len(pairs)), rng.poisson(rates.sum(axis=1) * parents / kept))

    life = world.days * (rng.uniform(0.05, 0.5, len(pairs)) if world.lifetimes else 1)
    birth = rng.random(len(pairs)) * (world.days - life)
    life = np.broadcast_to(life, len(pairs))
    if world.sessions:
        session = rng.integers(_SESSIONS, size=len(pair))
        place = rng.random((len(pairs), _SESSIONS))[pair, session]
    else:
        place = rng.random(len(pair))
    is_b = rng.random(len(pair)) < share_of_b[pair]
    is_outside = ~is_b & (rng.random(len(pair)) < world.outside_sessions)
    place = np.where(is_outside, rng.random(len(pair)), place)
    day = birth[pair] + place * life[pair] + rng.exponential(world.sessions, len(pair))

    generations = [_Events(pair, day, is_b)]
    while len((born := _children(generations[-1], world.offspring, rng)).day):
        is_b = rng.random(len(born.day)) < share_of_b[born.pair]
        generations.append(_Events(born.pair, born.day + rng.exponential(0.1, len(is_b)), is_b))
    generations = [_joined(*generations)]
    while len((born := _children(generations[-1], world.own_offspring, rng)).day):
        delays = rng.exponential(np.take(world.own_delays, born.is_b))
        generations.append(born._replace(day=born.day + delays))
    events = _joined(*generations)
    events = events._replace(pair=pairs[events.pair]).only(events.day < world.days)
    return events.only(rng.random(len(events.day)) < _calendar(world, events, shocks))


def _calendar(world: PairWorld, events: _Events, shocks: np.ndarray) -> np.ndarray:
    """Each event's rate by the calendar, as a share of the highest."""
    pair, day, is_b = events
    rate = shocks[pair % _SERVERS, (day // 7).astype(int), is_b.astype(int)]
    if world.rhythms:
        rate = rate * (1 + 0.8 * np.cos(2 * np.pi * (day - (16 + 4 * is_b) / 24))) / 1.8
        rate = rate * (1 + 0.5 * np.cos(2 * np.pi * (day - 4.5 - is_b) / 7)) / 1.5
    if world.weekdays:
        rate = rate * (day.astype(int) % 7 == 4 + is_b)
    if world.lifetimes:
        rate = rate * np.exp(-2 * np.abs(is_b - day / world.days))
    return rate


def _extras(world: PairWorld, rng: np.random.Generator) -> list[_Events]:
    found = []
    for day in rng.integers(world.days - 1, size=3) if world.one_offs else ():
        for is_b in (False, True):
            pair = np.flatnonzero(rng.random(world.pairs) < 0.2)
            found.append(
                _Events(pair, day + is_b + rng.random(len(pair)), np.full(len(pair), is_b))
            )
    if world.bot:
        count = round(world.pairs * world.links[0])
        days = rng.integers(world.days, size=count) + rng.uniform(0.1, 0.3, count)
        found.append(_Events(np.zeros(count, int), days, np.zeros(count, bool)))
    return found


def _children(parents: _Events, mean: float, rng: np.random.Generator) -> _Events:
    return parents.only(np.repeat(np.arange(len(parents.day)), rng.poisson(mean, len(parents.day))))


def _joined(*parts: _Events) -> _Events:
    return _Events(*map(np.concatenate, zip(*parts, strict=True)))


def _people(pairs: int, rng: np.random.Generator) -> np.ndarray:
    """The two ends of each pair. There are half as many people as pairs, and some are popular."""
    people = max(pairs // 2, 50)
    ends = np.sort((people * rng.random((2 * pairs, 2)) ** 1.5).astype(np.int64), axis=1)
    distinct = np.unique((ends[:, 0] * people + ends[:, 1])[ends[:, 0] != ends[:, 1]])
    return np.stack(np.divmod(rng.permutation(distinct)[:pairs], people)).astype(np.int32)


def _log(events: _Events, people: np.ndarray, stamps: Stamps, rng: np.random.Generator) -> pa.Table:
    sender = rng.integers(2, size=len(events.pair))
    unit = SECOND if stamps == "exact" else DAY
    units = (events.day * (DAY // unit)).astype(np.int64) + (stamps == "next midnight")
    return pa.table(
        {
            "src": people[sender, events.pair],
            "dst": people[1 - sender, events.pair],
            "time": START + units * unit,
        }
    )
