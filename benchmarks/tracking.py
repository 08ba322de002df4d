"""What tracking finds where the truth is known, and what it says of noise. Prints Markdown.

python -m benchmarks.tracking [planted] [noise] [travian] [cost]
"""

import argparse
import tempfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa

import coevo_spark
from benchmarks.cohesion import LEAST_SIZE, TRAVIAN, skewed, uniform
from benchmarks.leiden import mean_best_jaccard, travian_weeks
from benchmarks.processes import COEVO, cost, markdown, simulated
from coevo_spark.analyses.lead_lag.inference import holm
from coevo_spark.communities.methods import CNM, Leiden, Method
from coevo_spark.communities.tracking.detection import Detector
from coevo_spark.communities.tracking.following import follow_detected
from coevo_spark.communities.tracking.history import History
from coevo_spark.communities.tracking.matching import CHANGES
from coevo_spark.communities.tracking.verdict import LEAST_STEPS, p_value
from coevo_spark.simulate.clans import ClanStep, clan_steps
from coevo_spark.simulate.world import World

CHANGING = World(clans=1_500, weeks=24, seed=2027)
STILL = {"births": 0, "splits": 0, "merges": 0, "deaths": 0, "movers": 0}
SCORES = ["changes", "found", "named right", "false"]


def tracked(
    graphs: Sequence[np.ndarray], method: Method, is_state: bool = False
) -> tuple[History, bool]:
    """From each step's links, as rows of two ends. Also whether any change beats the noise."""
    tables = []
    for links in graphs:
        pairs = np.unique(np.sort(links[links[:, 0] != links[:, 1]]) @ [2**32, 1])
        ends = {"src_id": pairs >> 32, "dst_id": pairs % 2**32}
        tables.append(pa.table({end: pa.array(ids).cast(pa.string()) for end, ids in ends.items()}))
    detector = Detector(method, LEAST_SIZE, 0, is_state)
    found = [detector.detect(*both) for both in zip(tables, [None, *tables], strict=False)]
    history = follow_detected([(step, step + 1) for step in range(len(found))], found)
    if len(found) < LEAST_STEPS:
        return history, False
    counts, noise = (
        np.array([*history.changes.values()]),
        np.array([one.noise for one in found[1:]]),
    )
    p_values = [p_value(*kind) for kind in zip(CHANGES, counts.T, noise.T, strict=True)]
    return history, min(holm(p_values, len(p_values))) < 0.05


def score(world: Iterable[ClanStep], method: Method) -> tuple[int, int, int, int, int, bool]:
    """The changes that were planted, found, named right and false; communities; the verdict."""
    steps = list(world)
    history, verdict = tracked([np.column_stack([one.src, one.dst]) for one in steps], method)
    stays, rows = history.members.to_pandas(), history.community_steps.to_pandas()
    reported = []
    for period, step in enumerate(steps):
        members = stays[(stays.since <= period) & (period < stays.until)]
        clans = pd.DataFrame({"community": members.community})
        clans["clan"] = step.clan_of[members.node.astype(int)]
        most = clans.value_counts().reset_index().drop_duplicates("community")
        own = rows[rows.period == period].merge(most, on="community")
        for when, names in ((period, own.origin), (period + 1, own.fate)):
            changed = names.isin(["born", "split", "merges", "dissolves"])
            reported += [
                (when, *one) for one in zip(own.clan[changed], names[changed], strict=True)
            ]
    truth = {(period, *one) for period, step in enumerate(steps) for one in step.changes.items()}
    found = len({one[:2] for one in truth} & {one[:2] for one in reported})
    right = len(truth & set(reported))
    return len(truth), found, right, len(reported) - found, int((rows.period > 0).sum()), verdict


def shown(truth: int, found: int, right: int, false: int, communities: int) -> list[str]:
    """The cells under SCORES."""
    shares = (
        f"{part / whole:.1%}" if whole else "" for part, whole in ((found, truth), (right, found))
    )
    return [str(truth), *shares, f"{false / communities:.2%}"]


def planted() -> str:
    worlds = {
        "as planted": (CHANGING, Leiden()),
        "nothing changes": (replace(CHANGING, **STILL), Leiden()),
        "30% stray": (replace(CHANGING, stray=0.3), Leiden()),
        "50% stray": (replace(CHANGING, stray=0.5), Leiden()),
        "4 messages a member": (replace(CHANGING, chat=4), Leiden()),
        "2 messages a member": (replace(CHANGING, chat=2), Leiden()),
        "20% movers": (replace(CHANGING, movers=0.2), Leiden()),
        "resolution 1": (CHANGING, Leiden(1)),
        "CNM": (CHANGING, CNM()),
    }
    rows = []
    for name, (world, method) in worlds.items():
        *counts, verdict = score(clan_steps(world), method)
        rows.append([name, *shown(*counts), "yes" if verdict else "no"])
    return markdown(["world", *SCORES, "beyond noise"], rows)


def still_clans(random: np.random.Generator, chat: float, stray: float) -> list[np.ndarray]:
    seed = int(random.integers(2**31))
    world = World(clans=30, weeks=24, chat=chat, stray=stray, seed=seed, **STILL)
    return [np.column_stack([step.src, step.dst]) for step in clan_steps(world)]


def ties_at_random(random: np.random.Generator, pairs: np.ndarray, life: int) -> list[np.ndarray]:
    start = random.integers(-2, 6, len(pairs))
    return [pairs[(start <= step) & (step < start + life)] for step in range(6)]


def growing(random: np.random.Generator) -> list[np.ndarray]:
    return [random.integers(1_000, size=(int(700 * 1.4**step), 2)) for step in range(6)]


def shuffled_messages(random: np.random.Generator) -> list[np.ndarray]:
    links = pd.read_csv(TRAVIAN / "messages.csv.gz", nrows=30_000).to_numpy()[:, 1:]
    return np.array_split(random.permutation(links), 6)


NOISE: dict[str, tuple[Callable[[np.random.Generator], list[np.ndarray]], bool]] = {
    "random links, 2 a node": (lambda random: [uniform(random, 1_000, 2) for _ in range(6)], False),
    "random links, 10 a node": (
        lambda random: [uniform(random, 3_000, 10) for _ in range(6)],
        False,
    ),
    "random links with hubs": (
        lambda random: [skewed(random, 2_000, 4, 2.2) for _ in range(6)],
        False,
    ),
    "random links that grow fivefold": (growing, False),
    "unchanging clans, thinly seen": (lambda random: still_clans(random, 2, 0.15), False),
    "unchanging clans, 50% stray": (lambda random: still_clans(random, 5, 0.5), False),
    "random ties that pile up": (
        lambda random: ties_at_random(random, uniform(random, 2_000, 3), 99),
        True,
    ),
    "random ties with hubs, which end": (
        lambda random: ties_at_random(random, skewed(random, 4_000, 6, 2.2), 3),
        True,
    ),
    "Travian's messages in random order": (shuffled_messages, False),
}


def noise(worlds: int = 40) -> str:
    rows = []
    for name, (draw, is_state) in NOISE.items():
        seeds = ([zlib.crc32(name.encode()), world] for world in range(worlds))
        graphs = (draw(np.random.default_rng(seed)) for seed in seeds)
        rows.append([name, str(sum(tracked(one, Leiden(), is_state)[1] for one in graphs))])
    return markdown(["world", f"said to change, of {worlds}"], rows)


def travian() -> str:
    changes = pd.read_csv(TRAVIAN / "alliances.csv.gz", dtype=str)
    changes["since"] = pd.to_datetime(changes.since)
    keys = coevo_spark.Study.from_toml(TRAVIAN / "study.toml").model_dump(exclude_unset=True)
    stays = {}
    for relation, every in (("alliance", 1), ("message", 7)):
        study = coevo_spark.Study(**keys | {"tracking": {"every": every, "relations": [relation]}})
        with tempfile.TemporaryDirectory() as folder:
            result = coevo_spark.run(study, folder, report=False)
            stays[relation] = result.to_pandas("members").query("method == 'tracked'")
            closes = result.to_pandas("periods").end

    def members(relation: str, period: int) -> pd.DataFrame:
        return stays[relation].query(f"since <= {period} < until")

    exact = 0
    for period, close in enumerate(closes):
        last = changes[~(changes.since >= close)].groupby(["player", "ally"]).action.last()
        cliques = nx.find_cliques(nx.Graph(list(last.index[last == "join"])))
        found = members("alliance", period).groupby("community").node.agg(frozenset)
        exact += set(found) == {frozenset(nodes) for nodes in cliques if len(nodes) >= LEAST_SIZE}
    indexes = (
        f"{mean_best_jaccard(members('message', 7 * week), truth):.2f}"
        for week, (_, _, truth) in enumerate(travian_weeks())
    )
    return (
        f"The tracked alliances are exactly the cliques on {exact} of {len(closes)} days.\n"
        f"Mean best Jaccard index of a week's messages with the alliances: {', '.join(indexes)}."
    )


def costs(rounds: int = 3) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        for scale in (1, 10):
            plain = simulated(Path(name), "--scale", scale)
            with_steps = plain.with_name("tracked.toml")
            with_steps.write_text(f"{plain.read_text()}\n[tracking]\nevery = 4\n")
            runs = [
                [
                    cost(*COEVO, "run", study, "--out", Path(name, "out"), "--overwrite")
                    for study in (plain, with_steps)
                ]
                for _ in range(rounds if scale == 1 else 1)
            ]
            before, after = (sorted(kind)[len(kind) // 2] for kind in zip(*runs, strict=True))
            added = f"{after.seconds / before.seconds - 1:.1f}"
            rows.append([f"{scale}x", f"{before.seconds:.1f}", f"{after.seconds:.1f}", added])
            rows[-1].append(f"{after.gigabytes:.1f}")
    return markdown(["log", "plain, s", "tracked, s", "plain runs added", "GB"], rows)


if __name__ == "__main__":
    parts = {"planted": planted, "noise": noise, "travian": travian, "cost": costs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for part in parser.parse_args().parts:
        print(parts[part](), end="\n\n", flush=True)
