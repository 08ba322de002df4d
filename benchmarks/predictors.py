"""How well the models recover known effects, and how often they see one in none. Prints Markdown.

python -m benchmarks.predictors [--worlds 60] [--seed 0] [--only TEXT ...]
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.predictor_worlds import FEW, PLANTED, World, model_tables, study
from benchmarks.processes import markdown
from coevo_spark.analyses.lead_lag.inference import holm
from coevo_spark.analyses.predictors.limits import Limits

OWN_ACTIVITY = World(
    {("quit", "sent", "trade"): -1.2, ("leave", "sent", "trade"): -0.7}, seek_the_active=True
)
# Each has the rows whose true effect is known. Hidden traits make most terms true predictors.
CASES: dict[str, tuple[World, Limits, str]] = {
    "planted effects, all candidates": (World(PLANTED, people=100), Limits(), "term == term"),
    "planted effects, sampled": (World(PLANTED), FEW, "term == term"),
    "no effect": (World(), FEW, "term == term"),
    "own activity confounds": (OWN_ACTIVITY, FEW, "outcome != 'link'"),
    "hidden traits": (World(hidden_traits=1.0), FEW, "term in ('same', 'value')"),
}


def estimates(world: World, limits: Limits, seed: int, spark: object = None) -> pd.DataFrame:
    """The world's rows of `predictors` that have an estimate, each with its `truth`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        found = model_tables(study(world, seed, folder), folder / "out", limits, spark)[
            "predictors"
        ]
    keys = zip(found.outcome, found.term, found.source, strict=True)
    found = found.assign(truth=[world.effects.get(key, 0.0) for key in keys], seed=seed)
    return found.dropna(subset="estimate").eval("covers = low <= truth <= high")


def has_false_finding(found: pd.DataFrame) -> bool:
    """Adjusted among the terms with no effect alone, which is at most the table's `p_adjusted`."""
    p_values = list(found.query("truth == 0").p_value)
    return min(holm(p_values, len(p_values))) < 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=[""])
    options = parser.parse_args()
    for number, (name, (world, limits, known)) in enumerate(CASES.items()):
        if not any(text in name for text in options.only):
            continue
        first = options.seed + 1000 * number
        runs = [
            estimates(world, limits, seed).query(known)
            for seed in range(first, first + options.worlds)
        ]
        found = pd.concat(runs)
        print(f"\n{name}: a false finding in {sum(map(has_false_finding, runs))} of {len(runs)}\n")
        planted = found.query("truth != 0").groupby(["outcome", "term", "source"], sort=False)
        others = found.query("truth == 0").assign(term="no effect", source="")
        rows = [
            [*key, *(f"{rows[name].mean():.2f}" for name in ("truth", "estimate", "covers"))]
            for key, rows in [*planted, *others.groupby(["outcome", "term", "source"], sort=False)]
        ]
        header = ["outcome", "term", "source", "truth", "mean estimate", "intervals that cover"]
        print(markdown(header, rows), flush=True)


if __name__ == "__main__":
    main()
