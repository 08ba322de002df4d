"""The models of Travian: their scores on later days, and the sampled model of trades beside a
plain fit with all candidates. Prints Markdown.

python -m benchmarks.predictors_travian FOLDER [--every 20] [--seed 0]

The plain fit shares no code with the package. It replays the logs on dense matrices.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import coevo_spark as coevo
from benchmarks.predictor_worlds import model_tables
from benchmarks.processes import markdown

MEMORY = 4 * 86_400
ACTIVITIES = {"trade": "trades", "message": "messages"}
TERMS = [
    (term, source)
    for source in ("alliance", *ACTIVITIES)
    for term in ("forward", "backward", "shared_partners", "popularity")
    if (term, source) != ("backward", "alliance")
]
IS_COUNT = np.array([term in ("shared_partners", "popularity") for term, _ in TERMS])
BANDS = {"top tenth": (0, 0.1), "next four tenths": (0.1, 0.5), "lower half": (0.5, 1)}


def study(folder: Path, activities: dict[str, str], seed: int, **keys: object) -> coevo.Study:
    alliance = {"kind": "state", "path": folder / "alliances.csv.gz", "directed": False}
    alliance |= {"src": "player", "dst": "ally", "time": "since", "action": "action"}
    relations = {"alliance": alliance | {"grant": "join", "revoke": "leave"}}
    for name, file in activities.items():
        relations[name] = {"kind": "activity", "path": folder / f"{file}.csv.gz"}
        relations[name] |= {"src": "source", "dst": "target", "time": "timestamp"}
    keys |= {"start": "2009-12-01T05:00:00", "end": "2009-12-31T05:00:00"}
    return coevo.Study(period="1d", relations=relations, predictors={}, seed=seed, **keys)


def models(study: coevo.Study) -> dict[str, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as out:
        return model_tables(study, Path(out))


def choice_sets(folder: Path, every: int) -> list[tuple[np.ndarray, int]]:
    """For each so-manieth trade: the counts of all its candidates, and the receiver's row."""
    logs = [pd.read_csv(folder / f"{file}.csv.gz") for file in ACTIVITIES.values()]
    logs = [log.query("source != target").sort_values("timestamp").to_numpy() for log in logs]
    allies = pd.read_csv(folder / "alliances.csv.gz", parse_dates=["since"])
    allies["since"] = allies.since.fillna(pd.Timestamp(0)).astype("datetime64[s]").astype("int64")
    ids = np.unique(np.concatenate([allies.player, allies.ally, *(x[:, 1:].ravel() for x in logs)]))
    changes = [
        (time, 0, *ends, 1 if action == "join" else -1)
        for time, player, ally, action in allies.itertuples(index=False)
        for ends in ((player, ally), (ally, player))
    ]
    for index, log in enumerate(logs, 1):
        for delay, step in ((0, 1), (MEMORY, -1)):
            changes += [(time + delay, index, src, dst, step) for time, src, dst in log.tolist()]
    changes.sort(reverse=True)
    place = {int(one): index for index, one in enumerate(ids)}
    links = np.zeros((3, len(ids), len(ids)), np.int16)
    partners, degrees = np.zeros(links.shape, bool), np.zeros(links.shape[:2], np.int16)
    sets = []
    for time, sender, receiver in logs[0][every // 2 :: every].tolist():
        while changes[-1][0] < time:
            _, index, src, dst, step = changes.pop()
            src, dst = place[src], place[dst]
            links[index, src, dst] += step
            is_linked = links[index, src, dst] > 0 or links[index, dst, src] > 0
            if is_linked != partners[index, src, dst]:
                partners[index, src, dst] = partners[index, dst, src] = is_linked
                degrees[index, [src, dst]] += 1 if is_linked else -1
        sender, receiver, columns = place[sender], place[receiver], []
        for index in range(3):
            shared = partners[index, partners[index, sender]].sum(axis=0, dtype=np.int16)
            ways = [links[index, sender] > 0, links[index, :, sender] > 0][: 1 + (index > 0)]
            columns += [*ways, shared, degrees[index]]
        is_candidate = degrees.any(axis=0)
        is_candidate[sender] = False
        if is_candidate[receiver]:
            sets.append((np.array(columns)[:, is_candidate], is_candidate[:receiver].sum()))
    return sets


def plain_fit(sets: list[tuple[np.ndarray, int]], start: np.ndarray) -> np.ndarray:
    logs, coefficients = np.log1p(np.arange(2**15)), start
    while True:
        slope, information = np.zeros(len(TERMS)), np.zeros((len(TERMS), len(TERMS)))
        for counts, receiver in sets:
            x = logs[counts] / np.where(IS_COUNT, 1, np.log(2))[:, None]
            chances = np.exp(coefficients @ x)
            chances /= chances.sum()
            mean = x @ chances
            slope += x[:, receiver] - mean
            information += (x * chances) @ x.T - np.outer(mean, mean)
        step = np.linalg.solve(information, slope)
        coefficients = coefficients + step
        if np.abs(step).max() < 1e-2:
            return coefficients


def beside_all_candidates(folder: Path, every: int, seed: int) -> str:
    table = models(study(folder, ACTIVITIES, seed))["predictors"]
    sampled = table.query("of == 'trade'").set_index(["term", "source"]).loc[TERMS]
    sets = choice_sets(folder, every)
    plain = plain_fit(sets, sampled.estimate.values)
    rows = [
        [*row.Index, *(f"{value:.3f}" for value in (row.estimate, row.standard_error, other))]
        for row, other in zip(sampled.itertuples(), plain, strict=True)
    ]
    header = ["term", "source", "sampled", "standard error", f"all candidates, {len(sets):,} cases"]
    return markdown(header, rows)


def later_cases(folder: Path, seed: int) -> str:
    """How well quitting, and leaving an alliance, are foreseen on the later days."""
    tracking = {"every": 1, "relations": ["alliance"]}
    tables = models(study(folder, ACTIVITIES | {"attack": "attacks"}, seed, tracking=tracking))
    checks, lift = (
        tables[name].query("outcome in ('quit', 'leave')") for name in ("model_checks", "lift")
    )
    scores = [
        [row.outcome, f"{row.all_cases:,}", f"{row.auc:.2f}", f"{row.auc_own:.2f}"]
        + [f"{share:.1%}" for share in (row.predicted, row.observed)]
        for row in checks.itertuples()
    ]
    bands = []
    for outcome, rows in lift.groupby("outcome", sort=False):
        widths = np.diff(rows.share, prepend=0)
        for name, (above, through) in BANDS.items():
            weights = widths * rows.share.between(above, through, inclusive="right")
            means = np.average(rows[["predicted", "observed"]], axis=0, weights=weights)
            bands.append([outcome, name, *(f"{mean:.1%}" for mean in means)])
    risks = ["mean risk", "observed"]
    return "\n\n".join(
        [
            markdown(["outcome", "cases", "AUC", "own activity alone", *risks], scores),
            markdown(["outcome", "scores", *risks], bands),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder = options.folder.resolve()
    print(later_cases(folder, options.seed), end="\n\n", flush=True)
    print(beside_all_candidates(folder, options.every, options.seed))


if __name__ == "__main__":
    main()
