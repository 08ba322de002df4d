"""Times whole runs beside the hand-written rival, and prints Markdown.

A case is a size, where 1x is the paper's, on the embedded engine. With -spark it runs through
spark-submit, and with -comet also with Comet, whose jar the first such run fetches. The case
`small` is 2,300 rows. Each case runs on the logs of both generators, and the lower ratio counts.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import spark_log
from benchmarks.agreement import require_agreement
from benchmarks.processes import COEVO, Cost, cost, markdown, simulated, submitted, towns

CASES = ("small", "1x", "3x", "3x-spark", "3x-comet", "10x", "10x-spark", "10x-comet", "50x")
OTHER_CASES = ("1x-spark", "1x-comet")
LOGS: dict[str, Callable[[Path, float], Path]] = {
    "guilds": lambda folder, scale: simulated(folder, "--scale", scale),
    "towns": towns,
}
ENGINES = {"": "embedded", "spark": "spark-submit", "comet": "spark-submit with Comet"}
HEADER = [
    *("size, engine", "log", "links", "seconds", "processor seconds", "peak GB"),
    *("rival's seconds", "ratio", "rival without detection"),
]
RIVAL = (sys.executable, "-m", "benchmarks.rival")
# Beyond these sizes the rival takes too long, with detection and without.
RIVAL_DETECTS_UP_TO, RIVAL_MEASURES_UP_TO = 3, 10


class Bench:
    def __init__(self, folder: Path, rounds: int | None) -> None:
        self.folder, self.rounds = folder, rounds
        self.notes: list[str] = []
        self.ratios: dict[str, list[float]] = {}
        self.rival = cache(self._rival)

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def ours(self, study: Path, engine: str = "") -> Cost:
        arguments = (study, "--out", self.fresh("ours"), "--no-report")
        if not engine:
            return cost(*COEVO, "run", *arguments)
        conf = "laptop" if engine == "spark" else engine
        return submitted(conf, *arguments, env=spark_log.logging_to(self.fresh("events")))

    def row(self, case: str, log: str) -> list[str]:
        size, _, engine = case.partition("-")
        study = LOGS[log](self.folder, scale := int(size.removesuffix("x")))
        rounds = self.rounds or (5 if case == "1x" else 1)
        ours = _median(lambda: self.ours(study, engine), rounds)
        rival = self.rival(study, True, rounds) if scale <= RIVAL_DETECTS_UP_TO else None
        measures = self.rival(study, False, rounds) if scale <= RIVAL_MEASURES_UP_TO else None
        if rival:
            self.ratios.setdefault(case, []).append(rival.seconds / ours.seconds)
        info = json.loads((self.folder / "ours/run.json").read_text())
        links = sum(counts["kept"] for counts in info["rows"].values())
        self.notes.append(f"{case} on {log}, seconds by stage: {info['seconds']}")
        if engine:
            self._note_spark(info, links)
        return [
            *(f"{size}, {ENGINES[engine]}", log, f"{links:,}"),
            *(f"{figure:.1f}" for figure in (ours.seconds, ours.processor_seconds, ours.gigabytes)),
            f"{rival.seconds:.1f}" if rival else "",
            f"{rival.seconds / ours.seconds:.1f}x" if rival else "",
            f"{measures.seconds:.1f}" if measures else "",
        ]

    def _rival(self, study: Path, detects: bool, rounds: int) -> Cost:
        """Without detection it takes the communities of our last run, and must agree with it."""
        members = () if detects else ("--members", self.folder / "ours/tables/members")
        spent = _median(lambda: cost(*RIVAL, study.parent, self.fresh("rival"), *members), rounds)
        if not detects:
            require_agreement(self.folder / "ours", self.folder / "rival")
        return spent

    def _note_spark(self, info: dict[str, Any], links: int) -> None:
        totals = spark_log.totals(self.folder / "events")
        counts = f"{totals.pop('queries')} queries in {totals.pop('jobs')} jobs"
        each = ", ".join(f"{value / links:.3g} {name}" for name, value in totals.items())
        self.notes.append(f"It ran {counts}. For each link: {each}.")
        self.notes.append(f"Its detection graphs: {info['stages']['graphs']['facts']}")


def _median(run: Callable[[], Cost], rounds: int) -> Cost:
    return sorted(run() for _ in range(rounds))[rounds // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"default: {' '.join(CASES)}")
    parser.add_argument("--log", choices=LOGS, help="only this one; guilds is `coevo simulate`")
    parser.add_argument("--rounds", type=int, help="for the medians; default: 5 for 1x, else 1")
    options = parser.parse_args()
    cases = options.cases or CASES
    if unknown := set(cases) - {*CASES, *OTHER_CASES}:
        parser.error(f"no such case: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.rounds)
        small = simulated(bench.folder, "--scale", 0.001)
        bench.ours(small)  # compiles the kernels
        if "small" in cases:
            run, shown = bench.ours(small), cost(*COEVO, "--help")
            bench.notes.append(f"2,300 rows: {run.seconds:.2f} s. --help: {shown.seconds:.2f} s.")
        rows = []
        for case in (case for case in cases if case != "small"):
            for log in [options.log] if options.log else LOGS:
                rows.append(bench.row(case, log))
                print(*rows[-1], sep="  ", file=sys.stderr)
    lowest = [[case, f"{min(ratios):.1f}x"] for case, ratios in bench.ratios.items()]
    tables = markdown(HEADER, rows), markdown(["case", "lower ratio"], lowest)
    print(*tables, *bench.notes, sep="\n\n")


if __name__ == "__main__":
    main()
