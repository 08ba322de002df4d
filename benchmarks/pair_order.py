"""How often `pair_lead` names a leader where the truth is known. Prints Markdown.

python benchmarks/pair_order.py [--pairs 1000] [--worlds 100] [--seed 0] [--only TEXT ...]
"""

import argparse
import tempfile
import zlib
from collections import Counter
from dataclasses import replace
from typing import Any

from benchmarks.pair_worlds import PairWorld, pair_logs
from coevo_spark.analyses.pair_order.design import Log
from coevo_spark.analyses.pair_order.stage import order_tables
from coevo_spark.engine.choice import choose
from coevo_spark.engine.engine import Engine
from coevo_spark.store.locations import Location
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.clock import Clock

ALPHA = 0.05

_SESSIONS = PairWorld(sessions=0.02)
_BURSTS = PairWorld(sessions=2)
_ALL = PairWorld(
    sessions=0.02,
    offspring=0.3,
    own_offspring=0.2,
    rhythms=True,
    lifetimes=True,
    server_shocks=0.5,
    one_offs=True,
    late_log=True,
)
_CONFOUNDERS = {
    "steady rates": PairWorld(),
    "shared sessions of half an hour": _SESSIONS,
    "sessions, and half of a outside them": replace(_SESSIONS, outside_sessions=0.5),
    "shared bursts of two days": _BURSTS,
    "bursts that excite both kinds": PairWorld(offspring=0.5),
    "bursts that excite their own kind": PairWorld(own_offspring=0.5, own_delays=(0.005, 2)),
    "rhythms out of phase": PairWorld(rhythms=True),
    "a on Fridays, b on Saturdays": PairWorld(weekdays=True),
    "lifetimes under opposite trends": PairWorld(lifetimes=True),
    "servers with their own shocks": PairWorld(server_shocks=0.5),
    "one-off events": PairWorld(one_offs=True),
    "a log that starts late": PairWorld(late_log=True),
    "a bot": PairWorld(bot=True),
    "all together": _ALL,
    "sessions, b seen at the next midnight": replace(_SESSIONS, stamps=("exact", "next midnight")),
    "bursts, b has only a date": replace(_BURSTS, stamps=("exact", "date")),
    "bursts, a dated, b seen at midnight": replace(_BURSTS, stamps=("date", "next midnight")),
    "all together, b seen at the next midnight": replace(_ALL, stamps=("exact", "next midnight")),
}
_HOURS, _DAYS = PairWorld(echo=0.01, delay=2 / 24), PairWorld(echo=0.05, delay=5)
CASES = {
    **{f"no lead, links: {name}": world for name, world in _CONFOUNDERS.items()},
    **{
        f"no lead, tie: {name}": replace(world, b_is_tie=True)
        for name, world in _CONFOUNDERS.items()
    },
    "a leads: 1% echoed after 2 hours": _HOURS,
    "a leads: 5% echoed after 5 days": _DAYS,
    "a leads: 5% after 5 days, half the links": replace(_DAYS, links=(5, 2.5)),
    "a leads: 5% after 5 days, twice the links": replace(_DAYS, links=(20, 10)),
    "a leads: 1% after 2 hours, with rhythms": replace(_HOURS, rhythms=True),
    "a leads: 5% after 5 days, with rhythms": replace(_DAYS, rhythms=True),
    "a leads: 1% after 2 hours, all together": replace(_ALL, echo=0.01, delay=2 / 24),
    "a leads: 5% after 5 days, all together": replace(_ALL, echo=0.05, delay=5),
    "a leads: 5% after 5 days, b dated": replace(_DAYS, stamps=("exact", "date")),
    "a leads: 20% after 2 hours, b dated": replace(_HOURS, echo=0.2, stamps=("exact", "date")),
    "a leads: 1% start a tie after 2 hours": replace(_HOURS, b_is_tie=True, links=(10, 0.5)),
    "a leads: 5% start a tie after 5 days": replace(_DAYS, b_is_tie=True, links=(10, 0.5)),
}


def lead_row(engine: Engine, world: PairWorld, seed: int) -> dict[str, Any]:
    """The world's one row of `pair_lead`."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(engine, Location.of(folder), Location.of(folder))
        tables = pair_logs(world, seed)
        engine.fit_to(sum(map(len, tables)))
        logs = [
            Log(
                name,
                workspace.write_scratch(name, table, "src int, dst int, time long"),
                is_state=name == "b" and world.b_is_tie,
                directed=True,
                resolution_seconds=0 if stamps == "exact" else 86_400,
            )
            for name, table, stamps in zip("ab", tables, world.stamps, strict=True)
        ]
        _, (row,) = order_tables(workspace, logs, world.window, Clock("UTC"), ALPHA)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1_000)
    parser.add_argument("--worlds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[""], help="cases with one of these texts")
    options, engine = parser.parse_args(), choose()
    print("| case | pairs | worlds | tested | a first | b first |\n|---|--:|--:|--:|--:|--:|")
    for name, world in CASES.items():
        if not any(text in name for text in options.only):
            continue
        first_seed = zlib.crc32(f"{name} {options.seed}".encode())
        rows = [
            lead_row(engine, replace(world, pairs=options.pairs), first_seed + index)
            for index in range(options.worlds)
        ]
        tested = sum(row["p_value"] is not None for row in rows)
        leaders = Counter(row["leader"] for row in rows)
        counts = (options.pairs, options.worlds, tested, leaders["a"], leaders["b"])
        print(f"| {name} | {' | '.join(f'{count:,}' for count in counts)} |", flush=True)


if __name__ == "__main__":
    main()
