"""Small worlds in which all five outcomes follow known coefficients.

People trade, trust one another and belong to clans. A period is a day, `memory` is two days and
`silence` is one, so whoever goes on sends a trade every day.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

import coevo_spark as coevo
from coevo_spark.analyses.predictors.limits import Limits
from coevo_spark.analyses.predictors.settings import settings_of
from coevo_spark.analyses.predictors.stage import predictors
from coevo_spark.pipeline.run import open_run

START = pd.Timestamp("2021-03-01")
MEMORY = 2
Effects = Mapping[tuple[str, str, str], float]
"""Log odds by outcome, term and source."""

PLANTED: Effects = {
    ("link", "forward", "trade"): 2.0,
    ("link", "backward", "trade"): 1.0,
    ("link", "shared_partners", "trade"): 0.5,
    ("link", "popularity", "trade"): 0.3,
    ("link", "forward", "trust"): 1.5,
    ("link", "same", "country"): 0.7,
    ("start", "forward", "trade"): 2.0,
    ("start", "backward", "trust"): 2.5,
    ("start", "shared_partners", "trust"): 0.8,
    ("start", "value", "level"): 0.3,
    ("end", "backward", "trust"): -0.8,
    ("end", "forward", "trade"): -0.6,
    ("quit", "sent", "trade"): -0.9,
    ("quit", "partners_quit", "trust"): 0.6,
    ("leave", "received", "trade"): 0.5,
    ("leave", "inside_share", "trade"): -1.5,
}
FEW = Limits(all_rows=20_000, events=800, contacts=8, ties=(300, 1_500), people=(200, 800))
"""With these, a small world is sampled as thinly as a large log."""


@dataclass(frozen=True)
class World:
    effects: Effects = field(default_factory=dict)
    people: int = 200
    days: int = 12
    clans: int = 6
    seek_the_active: bool = False
    """Whether trades go to those who sent many themselves."""
    hidden_traits: float = 0.0
    """The spread of unrecorded, lasting differences in each person's log odds."""


class _Simulation:
    def __init__(self, world: World, seed: int) -> None:
        self.world, self.random, count = world, np.random.default_rng(seed), world.people
        self.rates = self.random.lognormal(-0.5, 1.0, count)
        self.traits = self.random.normal(0, 1, count) * world.hidden_traits
        self.country = self.random.integers(4, size=count)
        self.level = self.random.normal(size=count).round(2)
        self.clan = self.random.integers(world.clans, size=count)
        self.links = {name: np.zeros((count, count)) for name in ("trade", "trust")}
        self.recent: deque[tuple[float, int, int]] = deque()
        self.is_sending, self.has_quit = np.ones(count, bool), np.zeros(count, bool)
        self.trades: list[tuple] = []
        self.trust: list[tuple] = []
        self.stays = [[clan, person, -1.0, np.nan] for person, clan in enumerate(self.clan)]
        self.open_stay = list(self.stays)

    def log_odds(self, outcome: str, term_of) -> np.ndarray:
        effects = self.world.effects.items()
        return sum((by * term_of(*key[1:]) for key, by in effects if key[0] == outcome), 0.0)

    def pair_term(self, sender: int, term: str, source: str) -> np.ndarray:
        if term in ("same", "value"):
            return self.level if term == "value" else self.country == self.country[sender]
        links = self.links[source]
        if term in ("forward", "backward"):
            return (links[sender] if term == "forward" else links[:, sender]) > 0
        through = slice(None) if term == "popularity" else links[sender] + links[:, sender] > 0
        return np.log1p((links[through] + links.T[through] > 0).sum(axis=0))

    def person_term(self, term: str, source: str) -> np.ndarray:
        links = self.links[source]
        if term in ("sent", "received"):
            return np.log1p(links.sum(axis=int(term == "sent")))
        both = links + links.T
        if term == "partners_quit":
            return np.log1p((both > 0) @ self.has_quit.astype(float))
        inside = (both * (self.clan[:, None] == self.clan)).sum(axis=1)
        return inside / np.maximum(both.sum(axis=1), 1)

    def happens(self, log_odds: np.ndarray) -> np.ndarray:
        return self.random.logistic(size=self.world.people) < log_odds

    def choose(self, outcome: str, sender: int) -> int:
        scores = self.log_odds(outcome, lambda *key: self.pair_term(sender, *key)) + self.traits
        scores = scores + self.random.gumbel(size=self.world.people)
        if outcome == "start":
            scores[self.links["trust"][sender] > 0] = -np.inf
        elif self.world.seek_the_active:
            scores += self.person_term("sent", "trade")
        scores[sender] = -np.inf
        return int(scores.argmax())

    def forget(self, time: float) -> None:
        while self.recent and self.recent[0][0] < time - MEMORY:
            self.links["trade"][self.recent.popleft()[1:]] -= 1

    def plan(self, day: int) -> list[tuple[float, str, int, int]]:
        """The day's events, from what is known at its start."""
        events = []
        for sender in np.flatnonzero(self.links["trust"].any(axis=1)):
            odds = self.log_odds("end", lambda *key, one=sender: self.pair_term(one, *key))
            ends = self.happens(odds - 1.8 + self.traits[sender]) & (
                self.links["trust"][sender] > 0
            )
            events += [("end", sender, other) for other in np.flatnonzero(ends)]
        quits = self.happens(self.log_odds("quit", self.person_term) - 1.3 + self.traits)
        leaves = self.happens(self.log_odds("leave", self.person_term) - 2.3 + self.traits)
        self.has_quit = np.where(self.is_sending, quits & (day > 0), self.happens(np.zeros(1)))
        self.is_sending = ~self.has_quit
        people = np.arange(self.world.people)
        trades = np.repeat(people, self.is_sending * (1 + self.random.poisson(self.rates)))
        starts = np.repeat(people, self.random.poisson(self.rates / 3))
        for outcome, who in (("link", trades), ("start", starts), ("leave", people[leaves])):
            events += [(outcome, person, person) for person in who]
        return sorted((day + self.random.random(), *event) for event in events)

    def live(self, day: int) -> None:
        self.forget(day)
        for time, outcome, person, other in self.plan(day):
            self.forget(time)
            if outcome == "link":
                other = self.choose(outcome, person)
                self.links["trade"][person, other] += 1
                self.recent.append((time, person, other))
                self.trades.append((person, other, time))
            elif outcome == "leave":
                step = self.random.integers(1, self.world.clans)
                self.clan[person] = (self.clan[person] + step) % self.world.clans
                self.open_stay[person][3] = time
                self.open_stay[person] = [self.clan[person], person, time, np.nan]
                self.stays.append(self.open_stay[person])
            else:
                other = self.choose(outcome, person) if outcome == "start" else other
                self.links["trust"][person, other] = outcome == "start"
                self.trust.append(
                    (person, other, time, "grant" if outcome == "start" else "revoke")
                )


def logs(world: World, seed: int) -> dict[str, pd.DataFrame]:
    simulation = _Simulation(world, seed)
    for day in range(world.days):
        simulation.live(day)
    found = {
        "trade": pd.DataFrame(simulation.trades, columns=["src", "dst", "time"]),
        "trust": pd.DataFrame(simulation.trust, columns=["src", "dst", "time", "action"]),
        "clans": pd.DataFrame(simulation.stays, columns=["group", "node", "time", "until"]),
        "people": pd.DataFrame({"country": simulation.country, "level": simulation.level}),
    }
    found["people"]["node"] = np.arange(world.people)
    for frame in found.values():
        for name in {"time", "until"} & set(frame):
            frame[name] = (START + pd.to_timedelta(frame[name], "D")).dt.floor("us")
    return found


def study(world: World, seed: int, folder: Path) -> coevo.Study:
    paths = {name: folder / f"{name}.csv" for name in ("trade", "trust", "clans", "people")}
    for name, frame in logs(world, seed).items():
        frame.to_csv(paths[name], index=False)
    actions = {"action": "action", "grant": "grant", "revoke": "revoke"}
    columns = {"country": "category", "level": "number"}
    return coevo.Study(
        period="1d",
        start=START.to_pydatetime(),
        end=(START + pd.Timedelta(days=world.days)).to_pydatetime(),
        seed=seed,
        relations={
            "trust": {"kind": "state", "path": paths["trust"], **actions},
            "trade": {"kind": "activity", "path": paths["trade"]},
        },
        groups={"clans": {"path": paths["clans"], "time": "time", "until": "until"}},
        attributes={"path": paths["people"], "node": "node", "columns": columns},
        predictors={"memory": f"{MEMORY}d", "silence": "1d"},
    )


def model_tables(
    study: coevo.Study, out: Path, limits: Limits | None = None, spark: object = None
) -> dict[str, pd.DataFrame]:
    """Runs the models alone, with other limits if they are given."""
    settings = replace(settings_of(study), limits=limits or Limits())
    with open_run(study, out, spark, report=False) as runner:
        workspace = runner.output(replace(predictors, settings=lambda _: settings)).workspace
        return {name: workspace.read_table_on_driver(name).to_pandas() for name in workspace.tables}
