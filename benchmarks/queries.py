"""The embedded engine's processor seconds by stage, beside the rival's, and by query.

    python -m benchmarks.queries [SCALE]

Queries run one at a time here, so that each one's time is its own. The least of three runs counts.
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import coevo_spark as coevo
from benchmarks import rival_steps
from benchmarks.processes import markdown, simulated
from coevo_spark.engine import embedded, threads
from coevo_spark.engine.engine import Engine, current_stage
from coevo_spark.pipeline.runner import Runner

ROUNDS, SHOWN = 3, 60


def profile(study: Path, out: Path) -> Counter[str]:
    spent: Counter[str] = Counter()

    def timed(around: Callable[..., Any], label: Callable[[str], str]) -> Callable[..., Any]:
        @contextmanager
        def timed_block(owner: Any, name: str, *more: str) -> Iterator[None]:
            started = time.process_time()
            with around(owner, name, *more):
                yield
            spent[label(name)] += time.process_time() - started

        return timed_block

    def one_by_one(*_: Any, **__: Any) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(1)

    query = timed(Engine.query, lambda purpose: f"{current_stage.get()}: {purpose}")
    with (
        patch.object(threads, "ThreadPoolExecutor", one_by_one),
        patch.object(Engine, "query", query),
        patch.object(Runner, "timed", timed(Runner.timed, str)),
    ):
        started = time.process_time()
        # Given no session, a run starts a server in another process, whose time is not ours.
        coevo.run(study, out, embedded.session(), report=False)
        spent["all, after start-up"] = time.process_time() - started
    return spent


def _least(runs: list[Counter[str]]) -> dict[str, float]:
    """The dearest first."""
    least = Counter({name: min(run[name] for run in runs) for name in runs[0]})
    return dict(least.most_common())


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        study = simulated(folder := Path(name), "--scale", sys.argv[1] if sys.argv[1:] else 1)
        outs = [folder / str(turn) for turn in range(ROUNDS)]
        ours = _least([profile(study, out) for out in outs])
        theirs = _least([rival_steps.by_stage(study.parent, out, out / "rival") for out in outs])
    stages, queries = [], []
    for step, seconds in ours.items():
        if ":" in step:
            queries.append([step, f"{seconds:.2f}"])
        elif rival := theirs.get(step):
            stages.append([step, f"{seconds:.2f}", f"{rival:.2f}", f"{seconds / rival:.1f}"])
        else:
            stages.append([step, f"{seconds:.2f}", "", ""])
    print(markdown(["stage", "processor seconds", "the rival's", "times as many"], stages))
    print("", markdown(["query", "processor seconds"], queries[:SHOWN]), sep="\n")


if __name__ == "__main__":
    main()
