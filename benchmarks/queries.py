"""Where the embedded engine's time goes: processor seconds for each query. Prints Markdown.

    python -m benchmarks.queries [SCALE]

Queries run one at a time here, so that each one's time is its own. The least of three runs counts.
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from unittest.mock import patch

import coevo_spark as coevo
from benchmarks.processes import markdown, simulated
from coevo_spark.engine import threads
from coevo_spark.store.workspace import Workspace

ROUNDS, SHOWN = 3, 12


def profile(study: Path, out: Path) -> Counter[str]:
    spent: Counter[str] = Counter()

    def timed(write: Callable[..., Any]) -> Callable[..., Any]:
        def timed_write(stage: Workspace, name: str, *arguments: Any) -> Any:
            started = time.process_time()
            written = write(stage, name, *arguments)
            spent[f"{stage.results.parent.name}: {name}"] += time.process_time() - started
            return written

        return timed_write

    with (
        patch.object(threads, "ThreadPoolExecutor", lambda *_, **__: ThreadPoolExecutor(1)),
        patch.multiple(
            Workspace,
            write_scratch=timed(Workspace.write_scratch),
            write_table=timed(Workspace.write_table),
        ),
    ):
        started = time.process_time()
        coevo.run(study, out, report=False)
        spent["all, after start-up"] = time.process_time() - started
    return spent


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = simulated(Path(folder), "--scale", sys.argv[1] if sys.argv[1:] else 1)
        runs = [profile(study, Path(folder, str(at))) for at in range(ROUNDS)]
    least = sorted(((min(run[name] for run in runs), name) for name in runs[0]), reverse=True)
    rows = [[name, f"{seconds:.2f}"] for seconds, name in least[:SHOWN]]
    print(markdown(["stage: what it writes", "processor seconds"], rows))


if __name__ == "__main__":
    main()
