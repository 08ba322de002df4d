"""Write a world as log files, with the study that reads them."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import fields
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from coevo_spark.simulate.clans import NO_CLAN, STEP_WEEKS, clan_steps
from coevo_spark.simulate.folder import staged
from coevo_spark.simulate.intensities import weekly_intensities
from coevo_spark.simulate.population import NO_GUILD, District, Links, district_count, player_count
from coevo_spark.simulate.world import World

_START = datetime(2006, 1, 1, tzinfo=UTC)
_WEEK_SECONDS = 7 * 24 * 3600


def write_world(world: World, out: Path) -> Path:
    """Write a simulated world's trust and trade logs, guilds.csv and study.toml.

    A world with `clans` also gets a chat log, and their rosters in clans.csv.

    Parameters
    ----------
    world
        Its settings. `DEMO` in `coevo_spark.simulate.world` is the world of `coevo demo`.
    out
        A folder on this machine.

    Returns
    -------
    pathlib.Path
        The study file.

    Examples
    --------
    >>> result = coevo.run(write_world(World(scale=0.1), Path("world")), "results")
    """
    names = [f"trust.{world.format}", f"trade.{world.format}", "guilds.csv"]
    of_clans = [f"chat.{world.format}", "clans.csv"] if world.clans else []
    with staged(out, [*names, *of_clans, "study.toml"]) as scratch, ExitStack() as open_files:
        writers: dict[str, Any] = {}
        for files, parts in ((names, _district_tables(world)), (of_clans, _clan_tables(world))):
            for tables in parts:
                for name, table in zip(files, tables, strict=True):
                    if name not in writers:
                        writer = _writer(scratch / name, table.schema)
                        writers[name] = open_files.enter_context(writer)
                    writers[name].write_table(table)
        (scratch / "study.toml").write_text(_study(world))
    return out / "study.toml"


def _district_tables(world: World) -> Iterator[tuple[pa.Table, pa.Table, pa.Table]]:
    for index in range(district_count(world)):
        rng = np.random.default_rng([world.seed, 1, index])
        district = District(world, index, rng)
        trust, trade = district.trust(), district.trade()
        intensities = weekly_intensities(world, district.guilds, rng)
        granted = _seconds(trust, intensities.trust, rng)
        traded = _seconds(trade, intensities.trade, rng)
        grants = _log(world, trust, granted, until=_revocations(world, granted, rng))
        guilds = {
            "group": index * district.guilds + district.guild_of_member,
            "node": district.first_player + np.arange(len(district.guild_of_member)),
        }
        yield grants, _log(world, trade, traded), pa.table(guilds)


def _clan_tables(world: World) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Each step's chat, and the rosters at the start of each of its weeks."""
    rng = np.random.default_rng([world.seed, 3])
    players = rng.permutation(player_count(world) if world.clans else 0)

    def ids(people: np.ndarray) -> np.ndarray:
        return np.where(people < len(players), players.take(people, mode="clip"), people)

    for index, step in enumerate(clan_steps(world) if world.clans else ()):
        first = index * STEP_WEEKS * _WEEK_SECONDS
        seconds = first + rng.integers(STEP_WEEKS * _WEEK_SECONDS, size=len(step.src))
        is_logged = seconds < world.weeks * _WEEK_SECONDS
        links = Links(ids(step.src[is_logged]), ids(step.dst[is_logged]), np.zeros(0))
        members = np.flatnonzero(step.clan_of != NO_CLAN)
        weeks = np.arange(index * STEP_WEEKS, min((index + 1) * STEP_WEEKS, world.weeks))
        listed = np.repeat(weeks * _WEEK_SECONDS + int(_START.timestamp()), len(members))
        roster = {
            "group": [f"clan {clan}" for clan in step.clan_of[members]] * len(weeks),
            "node": np.tile(ids(members), len(weeks)),
            "time": pa.array(listed, pa.timestamp("s")),
        }
        yield _log(world, links, seconds[is_logged]), pa.table(roster)


def _seconds(links: Links, intensity: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each link's time since the start. Links of no guild follow the average guild."""
    guilds, weeks = intensity.shape
    row = np.where(links.guild == NO_GUILD, guilds, links.guild)
    # Row r's shares add up from r to r + 1, so one search serves all rows.
    cumulative = np.vstack([intensity, intensity.mean(axis=0)]).cumsum()
    cell = np.searchsorted(cumulative, row + rng.random(len(row)))
    week = np.clip(cell - row * weeks, 0, weeks - 1)
    return week * _WEEK_SECONDS + rng.integers(_WEEK_SECONDS, size=len(row))


def _revocations(world: World, granted: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    if not world.revoked:
        return None
    ends = rng.integers(granted, world.weeks * _WEEK_SECONDS) + 1
    return np.ma.masked_array(ends, mask=rng.random(len(granted)) >= world.revoked)


def _log(world: World, links: Links, time: np.ndarray, until: np.ndarray | None = None) -> pa.Table:
    # Sorting one packed key is several times faster than a stable argsort.
    order = np.sort(time * len(time) + np.arange(len(time))) % len(time)
    columns = {"src": links.src[order], "dst": links.dst[order], "time": _times(world, time[order])}
    if until is not None:
        columns["until"] = _times(world, until[order])
    return pa.table(columns)


def _times(world: World, seconds: np.ndarray) -> pa.Array:
    times = pa.array(seconds + int(_START.timestamp()), pa.timestamp("s"))
    return times if world.format == "csv" else times.cast(pa.timestamp("us", "UTC"))


def _writer(path: Path, schema: pa.Schema) -> Any:
    if path.suffix == ".parquet":
        return pyarrow.parquet.ParquetWriter(path, schema)
    return pyarrow.csv.CSVWriter(path, schema)


def _study(world: World) -> str:
    flags = "".join(
        f" --{setting.name.replace('_', '-')} {getattr(world, setting.name)}"
        for setting in fields(world)
        if getattr(world, setting.name) != setting.default
    )
    until = 'until = "until"\n' if world.revoked else ""
    clans = f"""
[relations.chat]
kind = "activity"
path = "chat.{world.format}"
detect = false

[groups.clans]
path = "clans.csv"
time = "time"
snapshots = true

[tracking]
every = {STEP_WEEKS}
relations = ["chat"]

[predictors]
"""
    return f"""\
# Written by: coevo simulate --out DIR{flags}
period = "7d"
start = {_START:%Y-%m-%d}
end = {_START + timedelta(weeks=world.weeks):%Y-%m-%d}

[relations.trust]
kind = "state"
path = "trust.{world.format}"
{until}
[relations.trade]
kind = "activity"
path = "trade.{world.format}"
{clans if world.clans else ""}
[events]
state_signal = "{world.state_signal}"

# To measure the true guilds beside the communities that are found:
# [groups.guilds]
# path = "guilds.csv"
"""
