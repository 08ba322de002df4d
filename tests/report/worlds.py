"""Small seeded studies that strain the report."""

import numpy as np
import pandas as pd

import coevo_spark as coevo

HOSTILE = [
    "</script><script>window.hacked = 1</script>",
    '=HYPERLINK("x")',
    "{{ 7 * 7 }}\"'<b id=hacked>&amp;",
    "constructor",
    "@a.b[0]\\\x07",
]
HOSTILE_LABEL = "+<img id=hacked src=x>"
HOSTILE_ID = "<i id=hacked>secret-"


def log(seed, rows, days=100, guilds=24, size=5, prefix="secret-"):
    """Links within guilds, and a tenth between them."""
    rng = np.random.default_rng(seed)
    guild = rng.integers(guilds, size=rows)
    other = np.where(rng.random(rows) < 0.1, rng.integers(guilds, size=rows), guild)
    src, dst = (end * size + rng.integers(size, size=rows) for end in (guild, other))
    seconds = pd.to_timedelta(rng.integers(days * 86_400, size=rows), unit="s")
    ids = {"src": [f"{prefix}{node}" for node in src], "dst": [f"{prefix}{node}" for node in dst]}
    return pd.DataFrame(ids | {"time": pd.Timestamp("2024-01-01") + seconds})


def run(out, spark, relations, frames, **keys):
    return coevo.run(coevo.Study(relations=relations, **keys), out, spark=spark, frames=frames)


def hostile(out, spark):
    """Five relations and given groups, two empty sets, and an incomplete last period."""
    relations = {name: {"kind": "activity"} for name in HOSTILE}
    relations[HOSTILE[0]] = {"kind": "state"}
    relations[HOSTILE[2]] |= {"detect": False, "where": "src != 'secret-nobody'"}
    relations[HOSTILE[4]] |= {"min_links": 1000}
    frames = {
        name: log(seed, 3000 if seed else 300, prefix=HOSTILE_ID)
        for seed, name in enumerate(HOSTILE)
    }
    members = [f"{HOSTILE_ID}{node}" for node in range(40)]
    frames["-groups"] = pd.DataFrame({"group": [HOSTILE_LABEL] * 35 + ["b"] * 5, "node": members})
    return run(out, spark, relations, frames, groups={"-groups": {}})


def short(out, spark):
    """Two activities in three periods that count from the study's beginning."""
    frames = {name: log(seed, 2000, days=21) for seed, name in enumerate("ab")}
    for frame in frames.values():
        frame["time"] = (frame["time"] - pd.Timestamp("2024-01-01")).dt.total_seconds().astype(int)
    relations = {name: {"kind": "activity", "time_format": "epoch_s"} for name in frames}
    return run(out, spark, relations, frames)


def bare(out, spark):
    """One state, one period, and no community set."""
    relations = {"friend": {"kind": "state", "detect": False}}
    return run(out, spark, relations, {"friend": log(0, 50, days=1)})


def patchy(out, spark):
    """A state with no times, an activity that starts late, one with a gap, and one on its own."""
    relations = {
        "friend": {"kind": "state", "time": False},
        "late": {"kind": "activity"},
        "mail": {"kind": "activity", "gaps": [["2024-03-04", "2024-03-18"]]},
        "apart": {"kind": "activity"},
    }
    frames = {
        "friend": log(0, 300).drop(columns="time"),
        "late": log(1, 3000, days=98).query("time >= '2024-01-29'"),
        "mail": log(2, 3000, days=98).query("not '2024-03-04' <= time < '2024-03-18'"),
        "apart": log(3, 3000, days=98, prefix="other-"),
    }
    return run(out, spark, relations, frames, separate_nodes=True)


SENT, ACCEPTED = "friend_requests_sent", "friend_requests_accepted"


def wordy(out, spark):
    """Long names, plural names, 40 labelled groups, and a lag of at most one period.

    The ties of `alliances` are sparse, so only CNM finds a large community in them.
    """
    relations = {name: {"kind": "activity"} for name in (SENT, ACCEPTED, "messages")}
    relations["messages"] |= {"detect": False}
    frames = {name: log(seed, 6000, guilds=40) for seed, name in enumerate(relations)}
    relations["alliances"] = {"kind": "state"}
    frames["alliances"] = log(3, 260, guilds=10, size=20)
    frames["guilds"] = pd.DataFrame(
        [(f"Guild {node // 5}", f"secret-{node}") for node in range(200)], columns=["group", "node"]
    )
    return run(out, spark, relations, frames, groups={"guilds": {}}, lead_lag={"max_lag": 1})
