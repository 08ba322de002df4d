"""Times each feature through the command, the Python API and spark-submit. Prints Markdown.

A feature of the study is timed as a whole run, beside a plain one. The logs are those of
benchmarks/towns.py, which no tuning has used.
"""

import argparse
import json
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmarks.processes import COEVO, Cost, cost, markdown, submitted, towns

SIZES = {"small": 0.01, "large": 1.0}
WAYS = ("command", "api", "submit")
# What each adds to the study, and the stage that does its work.
RUNS = {
    "plain": ("", "measure"),
    "tracking": ("[tracking]", "track"),
    "predictors": ("[predictors]", "predictors"),
    "leiden": ('[communities]\nmethods = ["leiden"]', "detect"),
    "report": ("", "report"),
}
# Pair order is part of every run. An export reads a finished folder, and needs no engine.
FEATURES = (*RUNS, "pair_order", "export")
_RUN = "import sys, coevo_spark; coevo_spark.run(*sys.argv[1:3], report=not sys.argv[3:])"
_EXPORT = "import sys, coevo_spark; coevo_spark.load(sys.argv[1]).export(*sys.argv[2:])"


class Bench:
    """One size of log, through one of the ways."""

    def __init__(self, study: Path, way: str) -> None:
        self.study, self.way = study, way
        self._runs: dict[str, Cost] = {}

    def time(self, feature: str) -> tuple[Cost, float | None]:
        """The whole process, and the seconds from the start of the feature's stage to its end."""
        run = feature if feature in RUNS else "plain"
        if run not in self._runs:
            self._runs[run] = self._run(run)
        if feature == "export":
            return self._export(), None
        seconds = json.loads((self._out(run) / "run.json").read_text())["seconds"]
        return self._runs[run], seconds[RUNS[feature][1] if feature in RUNS else feature]

    def _out(self, run: str) -> Path:
        return self.study.with_name(f"{self.way}-{run}")

    def _run(self, run: str) -> Cost:
        study = self.study.with_name(f"{run}.toml")
        study.write_text(f"{self.study.read_text()}\n{RUNS[run][0]}\n")
        out, options = self._out(run), () if run == "report" else ("--no-report",)
        if self.way == "api":
            return cost(sys.executable, "-c", _RUN, study, out, *options)
        if self.way == "submit":
            return submitted("laptop", study, "--out", out, *options)
        return cost(*COEVO, "run", study, "--out", out, *options)

    def _export(self) -> Cost:
        folder, file = self._out("plain"), self.study.with_name(f"{self.way}.csv")
        if self.way == "api":
            return cost(sys.executable, "-c", _EXPORT, folder, "series", file)
        return cost(*COEVO, "export", folder, "series", "--to", file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    groups = (tuple(SIZES), WAYS, FEATURES)
    known = [name for group in groups for name in group]
    parser.add_argument("names", nargs="*", help=f"only these, of: {' '.join(known)}")
    names = parser.parse_args().names
    if unknown := set(names) - set(known):
        parser.error(f"unknown: {', '.join(unknown)}")
    sizes, ways, features = ([name for name in group if name in names] or group for group in groups)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for size, way in product(sizes, ways):
            bench = Bench(towns(Path(folder), SIZES[size]), way)
            for feature in features:
                if (feature, way) == ("export", "submit"):
                    continue
                spent, stage = bench.time(feature)
                figures = (spent.seconds, spent.processor_seconds, stage, spent.gigabytes)
                shown = ("" if figure is None else f"{figure:.1f}" for figure in figures)
                rows.append([feature, size, way, *shown])
                print(*rows[-1], sep="  ", file=sys.stderr)
    header = ["feature", "log", "through", "seconds", "processor seconds", "its stage", "peak GB"]
    print(markdown(header, rows))


if __name__ == "__main__":
    main()
