"""The settings of a simulated world. Standard library only: `coevo --help` reads them."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from coevo_spark.errors import CoevoError


def _setting(default: Any, text: str, **limits: Any) -> Any:
    return field(default=default, metadata={"help": text, **limits})


@dataclass(frozen=True)
class World:
    """Guilds whose members trade and trust in bursts. By default the two are independent.

    Parameters
    ----------
    **settings
        The options of `coevo simulate`, with _ for -. `coevo simulate --help` describes each.

    Examples
    --------
    >>> World(scale=0.1, leader="trade", lag=2).weeks
    37
    """

    scale: float = _setting(
        1.0, "size of the log; 1 is the paper's, 2.2 million trades", least=0.001, most=10_000
    )
    seed: int = _setting(0, "the same seed gives the same files", least=0)
    weeks: int = _setting(37, "length of the log, from 2006-01-01", least=1, most=2_000)
    format: str = _setting("csv", "format of the log files", choices=("csv", "parquet"))
    revoked: float = _setting(0.0, "share of trust links that end later", least=0, most=1)
    state_signal: str = _setting(
        "change", "events.state_signal of the study file", choices=("change", "level")
    )
    burstiness: float = _setting(
        1.0, "standard deviation of a guild's log weekly rate; 0 is steady", least=0, most=3
    )

    leader: str = _setting(
        "none", "relation whose bursts the other repeats later", choices=("none", "trade", "trust")
    )
    lag: int = _setting(2, "weeks by which the leader is earlier", least=1, most=2_000)
    lag_spread: int = _setting(
        1, "number of weeks, from the lag on, over which a burst is repeated", least=1, most=52
    )
    strength: float = _setting(
        0.6, "share of the follower's rate that repeats the leader", least=0, most=1
    )
    share: float = _setting(0.2, "share of guilds that have the lead", least=0, most=1)

    calendar: float = _setting(
        0.0, "standard deviation of weekly log shocks that hit all guilds", least=0, most=3
    )
    trend: float = _setting(
        0.0, "log growth of trust, and decline of trade, over the whole log", least=-10, most=10
    )
    turnover: float = _setting(
        0.0, "share of guilds that live for only a part of the log", least=0, most=1
    )
    aging: float = _setting(
        0.0, "log growth of trust, and decline of trade, over a guild's life", least=-10, most=10
    )
    coupling: float = _setting(
        0.0, "correlation of a guild's trade and trust bursts in the same week", least=0, most=1
    )
    autocorrelation: float = _setting(
        0.0, "correlation of a guild's bursts from one week to the next", least=0, most=0.99
    )
    servers: int = _setting(5, "number of servers that share out the guilds", least=1, most=10_000)
    server_shocks: float = _setting(
        0.0, "standard deviation of weekly log shocks that hit one server", least=0, most=3
    )

    clans: int = _setting(
        0,
        "number of clans of 10 to 60, which change every four weeks; adds chat.csv",
        least=0,
        most=100_000,
    )
    chat: float = _setting(
        8.0, "messages that a clan member sends in four weeks", least=0, most=1_000
    )
    stray: float = _setting(0.15, "share of messages that go to anyone at all", least=0, most=1)
    births: float = _setting(0.02, "new clans in four weeks, for each clan", least=0, most=0.25)
    splits: float = _setting(0.02, "share of clans that split in four weeks", least=0, most=0.25)
    merges: float = _setting(0.02, "share of clans that merge into another", least=0, most=0.25)
    deaths: float = _setting(0.02, "share of clans whose members all quit", least=0, most=0.25)
    movers: float = _setting(0.02, "share of members who move to another clan", least=0, most=1)

    def __post_init__(self) -> None:
        mistakes = [
            f"{setting.name} must be {need}, not {getattr(self, setting.name)!r}"
            for setting in fields(self)
            if (need := _unmet_need(getattr(self, setting.name), setting.type, **setting.metadata))
        ]
        if not mistakes and self.leader != "none" and self.lag >= self.weeks:
            mistakes.append(f"lag must be less than weeks ({self.weeks}), not {self.lag}")
        if mistakes:
            raise CoevoError("Cannot simulate this world: " + "; ".join(mistakes) + ".")


def _unmet_need(value: Any, kind: Any, **limits: Any) -> str | None:
    if "choices" in limits:
        return None if value in limits["choices"] else "one of " + ", ".join(limits["choices"])
    least, most = limits["least"], limits.get("most", math.inf)
    if isinstance(value, (int, kind)) and not isinstance(value, bool) and least <= value <= most:
        return None
    number = "a whole number" if kind is int else "a number"
    return f"{number} from {least} " + ("up" if most == math.inf else f"to {most}")


DEMO = World(
    scale=0.1,
    leader="trade",
    lag=2,
    strength=0.7,
    share=0.7,
    calendar=0.2,
    revoked=0.05,
    clans=40,
    births=0.06,
    splits=0.06,
    merges=0.06,
    deaths=0.06,
)
