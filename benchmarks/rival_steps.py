"""The rival's processor seconds for each of our stages that it has a counterpart to."""

import io
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import duckdb

from benchmarks import rival

# Its other tables belong to `measure`.
_STAGES = {
    **dict.fromkeys(("trust", "trade"), "read"),
    **dict.fromkeys(("members", "communities"), "detect"),
    **dict.fromkeys(("trends", "overlap_trends"), "trends"),
    **dict.fromkeys(("events", "firsts", "event_counts", "precedence"), "events"),
    "network": "network",
}


class _TimedConnection:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self.spent: Counter[str] = Counter()

    def sql(self, script: str) -> None:
        for statement in self._connection.extract_statements(script):
            self.execute(statement.query)

    def execute(self, sql: str, values: Any = None) -> None:
        made = re.search(r"CREATE TABLE (\w+)", sql)
        self._timed(made[1] if made else "", lambda: self._connection.execute(sql, values))

    def table(self, name: str) -> SimpleNamespace:
        write = self._connection.table(name).write_parquet
        return SimpleNamespace(write_parquet=lambda path: self._timed(name, lambda: write(path)))

    def _timed(self, table: str, step: Callable[[], Any]) -> None:
        started = time.process_time()
        step()
        self.spent[_STAGES.get(table, "measure")] += time.process_time() - started


def by_stage(log: Path, ours: Path, out: Path) -> Counter[str]:
    """It takes the communities of our result folder, so it has no figure for `detect`."""
    connections, connect = [], duckdb.connect

    def connect_timed(**options: Any) -> _TimedConnection:
        connections.append(_TimedConnection(connect(**options)))
        return connections[-1]

    arguments = ["rival", str(log), str(out), "--members", str(ours / "tables/members")]
    with (
        patch.object(duckdb, "connect", connect_timed),
        patch.object(sys, "argv", arguments),
        redirect_stdout(io.StringIO()),
    ):
        rival.main()
    del connections[0].spent["detect"]
    return connections[0].spent
