"""Where the embedded engine's time goes: processor seconds for each query. Prints Markdown.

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
        patch.object(Runner, "timed", timed(Runner.timed, lambda name: f"all of {name}")),
    ):
        started = time.process_time()
        # Given no session, a run starts a server in another process, whose time is not ours.
        coevo.run(study, out, embedded.session(), report=False)
        spent["all, after start-up"] = time.process_time() - started
    return spent


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = simulated(Path(folder), "--scale", sys.argv[1] if sys.argv[1:] else 1)
        runs = [profile(study, Path(folder, str(turn))) for turn in range(ROUNDS)]
    least = sorted(((min(run[name] for run in runs), name) for name in runs[0]), reverse=True)
    rows = [[name, f"{seconds:.2f}"] for seconds, name in least[:SHOWN]]
    print(markdown(["stage, or query", "processor seconds"], rows))


if __name__ == "__main__":
    main()
