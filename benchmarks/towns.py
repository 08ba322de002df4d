"""A second generator of logs, which shares no code or model with `coevo simulate`.

    python -m benchmarks.towns FOLDER SCALE

It keeps only the layout, the 37 weeks and the counts of rows. People live in towns whose sizes
follow a power law, and are busy by a log-normal one. Partners are fixed, trade in sessions with a
daily rhythm, and come and go. Ids are scattered over nine digits. No tuning has used these logs.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

PEOPLE, TRADES, TRUSTS, PARTNERSHIPS = 240_000, 2_200_000, 72_000, 110_000
DAY, DAYS = 86_400, 37 * 7
STUDY = """period = "7d"
start = 2006-01-01
end = 2006-09-17

[relations.trust]
kind = "state"
path = "trust.csv"

[relations.trade]
kind = "activity"
path = "trade.csv"
"""


class Towns:
    def __init__(self, people: int, random: np.random.Generator) -> None:
        self.random = random
        sizes = np.minimum(4 * (1 + random.pareto(1.4, people)), 2_000).astype(int)
        self.town = np.repeat(np.arange(people), sizes)[:people]
        # Each person has a stretch of a line, as long as they are busy, and neighbours adjoin.
        self.line = np.cumsum(random.lognormal(0, 1.2, people))
        self.borders = np.r_[0, self.line[np.diff(self.town, append=-1) != 0]]

    def anyone(self, count: int) -> np.ndarray:
        return np.searchsorted(self.line, self.random.uniform(0, self.line[-1], count))

    def pairs(self, count: int, local_share: float) -> np.ndarray:
        """Two rows of people. The second is never the first."""
        first = self.anyone(2 * count)
        town = self.town[first]
        places = self.random.uniform(self.borders[town], self.borders[town + 1])
        is_local = self.random.random(len(first)) < local_share
        second = np.where(is_local, np.searchsorted(self.line, places), self.anyone(len(first)))
        return np.array([first, second])[:, first != second][:, :count]


def trades(towns: Towns, partners: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The ends and the day of each. Half are sessions of partners, and half chance meetings."""
    random, pairs = towns.random, partners.shape[1]
    met, lasts = random.uniform(0, DAYS, pairs), random.exponential(60, pairs)
    keenness = random.lognormal(0, 1, pairs)
    sessions = random.choice(pairs, count // 4, p=keenness / keenness.sum())
    days = (met[sessions] + random.random(len(sessions)) * lasts[sessions]) % DAYS
    repeats = random.geometric(0.5, len(sessions))
    regular = partners[:, np.repeat(sessions, repeats)]
    regular = np.where(random.random(regular.shape[1]) < 0.3, regular[::-1], regular)
    chance = towns.pairs(count - regular.shape[1], 0.05)
    days = np.r_[np.repeat(days, repeats), random.triangular(0, 40, DAYS, chance.shape[1])]
    return np.hstack([regular, chance]), days


def write(folder: Path, scale: float, seed: int = 2027) -> None:
    random = np.random.default_rng(seed)
    towns = Towns(round(PEOPLE * scale), random)
    ids = 100_000_000 + random.choice(900_000_000, len(towns.town), replace=False)
    partners = towns.pairs(round(PARTNERSHIPS * scale), 0.9)
    half = round(TRUSTS * scale / 2)
    trusting = np.hstack([partners[:, :half], towns.pairs(half, 0.98)])
    logs = {
        "trust": (trusting, DAYS * random.beta(0.7, 1.3, trusting.shape[1])),
        "trade": trades(towns, partners, round(TRADES * scale)),
    }
    folder.mkdir(parents=True)
    for name, (ends, days) in logs.items():
        evening = random.vonmises(0, 1.5, len(days)) / (2 * np.pi) + 0.8
        seconds = days.astype(int) * DAY + (evening % 1 * DAY).astype(int)
        order = np.argsort(seconds)
        times = np.datetime64("2006-01-01", "s") + seconds[order]
        log = pa.table({"src": ids[ends[0, order]], "dst": ids[ends[1, order]], "time": times})
        pyarrow.csv.write_csv(log, folder / f"{name}.csv")
    (folder / "study.toml").write_text(STUDY)


if __name__ == "__main__":
    write(Path(sys.argv[1]), float(sys.argv[2]))
