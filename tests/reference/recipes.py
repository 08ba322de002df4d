"""The outlines of the random studies. Chance draws only their rows, so coverage is not luck.

The first four are the widest, since slow engines run only those.
Studies with an activity need an even number of complete periods, or no small series has z = 1.
"""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime


@dataclass(frozen=True)
class Source:
    options: dict  # the relation's keys in the study file
    format: str = "csv"
    times: str = "local"  # or "offset", "mixed", "date"; a time_format overrides it
    integer_ids: bool = False
    weights: tuple = ()


@dataclass(frozen=True)
class Recipe:
    settings: dict
    first: datetime  # the first and the last link in the window, on the wall clock
    last: datetime
    relations: dict[str, Source]
    group_formats: dict[str, str] = field(default_factory=dict)
    odd_hours: tuple = ()  # wall-clock times that daylight saving skips or repeats


def source(kind, format="csv", times="local", integer_ids=False, weights=(), **options):
    if weights:
        options["weight"] = "amount"
    return Source({"kind": kind, **options}, format, times, integer_ids, weights)


WHOLE = (0, 1, 1, 2, 3)
# Sums of these are exact in floating point, so a value on a threshold stays on it.
FRACTIONAL = (0.0, 0.25, 0.5, 1.0, 1.75, 2.5)
ACTIONS = {"action": "action", "grant": ["join", "invite"], "revoke": ["leave", "kick"]}
SKIP = {"bad_rows": "skip"}
HEADERLESS = {"columns": ["time", "src", "dst"]}

RECIPES = [
    Recipe(
        {
            "period": "1w",
            "timezone": "Europe/Berlin",
            "start": date(2006, 2, 1),
            "end": date(2006, 4, 14),
            "groups": {"guilds": {}},
        },
        datetime(2006, 2, 1),
        datetime(2006, 4, 13, 23, 59, 59),
        {
            "trust": source("state", times="mixed", where="level >= 2", **ACTIONS, **SKIP),
            "trade": source(
                "activity",
                "parquet",
                integer_ids=True,
                weights=FRACTIONAL,
                time_format="epoch_ms",
                min_links=3,
                **SKIP,
            ),
            "chat": source(
                "activity",
                "csv.gz",
                directed=False,
                detect=False,
                delimiter=";",
                time_format="dd.MM.yyyy HH:mm",
                **HEADERLESS,
                **SKIP,
            ),
            "kin": source("state", "parquet", time=False, directed=False, detect=False),
        },
        {"guilds": "csv"},
        odd_hours=(datetime(2006, 3, 26, 2, 30),),
    ),
    Recipe(
        {
            "period": "6h",
            "timezone": "America/New_York",
            "communities": {"k": 4},
            "events": {"state_signal": "level", "thresholds": [0.5, 1.0, 1.2, 2.0, 4.0]},
        },
        datetime(2021, 11, 6, 7, 15),
        datetime(2021, 11, 9, 11, 45),
        {
            "trade": source(
                "activity",
                "parquet",
                "offset",
                src="seller",
                dst="buyer",
                time="at",
                min_links=2,
                detect_at=datetime(2021, 11, 8, 15),
            ),
            "trust": source("state", "parquet", until="revoked_at", **SKIP),
            "raid": source(
                "activity", time_format="epoch_s", where="price > 0", min_links=500, **SKIP
            ),
        },
        odd_hours=(datetime(2021, 11, 7, 1, 30),),
    ),
    Recipe(
        {
            "period": "1mo",
            "timezone": "Australia/Sydney",
            "start": date(2019, 10, 31),
            "communities": {"methods": ["cpm"], "k": 2, "size_groups": [2, 3, 6]},
            "groups": {"teams": {"group": "team", "node": "player"}},
        },
        datetime(2019, 10, 31),
        datetime(2020, 7, 30),
        {
            "ally": source(
                "state",
                "csv.gz",
                "date",
                directed=False,
                min_links=2,
                detect_at=date(2020, 5, 10),
                **ACTIONS,
            ),
            "mentor": source(
                "state", time_format="d/M/yyyy", until="until", until_inclusive=True, **SKIP
            ),
        },
        {"teams": "parquet"},
    ),
    Recipe(
        {"period": "1y", "end": date(2006, 1, 1), "communities": {"methods": ["cnm"]}},
        datetime(1996, 1, 1),
        datetime(2005, 1, 1),
        {
            "papers": source(
                "activity",
                weights=WHOLE,
                time_format="year",
                directed=False,
                delimiter="\t",
                **SKIP,
            )
        },
    ),
    # Every default.
    Recipe(
        {},
        datetime(2006, 1, 3, 9),
        datetime(2006, 3, 30, 12),
        {"trust": source("state", integer_ids=True), "trade": source("activity")},
    ),
    # The last period is observed for exactly 90%.
    Recipe(
        {
            "period": "10d",
            "timezone": "Asia/Kolkata",
            "start": datetime(2015, 5, 2, 18, 30),
            "end": datetime(2015, 7, 20, 18, 30),
            "communities": {"size_groups": [4]},
            "events": {"thresholds": [1.0, 3.0]},
            "groups": {"guilds": {}, "towns": {"group": "town"}},
            "lead_lag": {"max_lag": 2, "alpha": 0.1},
        },
        datetime(2015, 5, 2, 18, 30),
        datetime(2015, 7, 20, 18, 29),
        {
            "trade": source("activity", "csv.gz", "offset", weights=FRACTIONAL, **SKIP),
            "trust": source("state", time_format="epoch_ms", until="until", min_links=2, **SKIP),
            "gift": source("activity", "parquet", where="channel = 'shop'", min_links=1),
        },
        {"guilds": "csv.gz", "towns": "csv"},
    ),
    Recipe(
        {"period": "1d", "timezone": "Europe/London", "communities": {"k": 2}},
        datetime(2010, 3, 21),
        datetime(2010, 4, 3),
        {
            "mail": source("activity", "parquet", "date", min_links=4, **SKIP),
            "friend": source("state", times="offset", directed=False, delimiter="|", **ACTIONS),
            "call": source("activity", times="date", directed=False, **HEADERLESS),
        },
    ),
    Recipe(
        {"period": "2w", "timezone": "America/Los_Angeles", "communities": {"k": 4}},
        datetime(2012, 9, 5, 20),
        datetime(2012, 12, 20, 3),
        {"trust": source("state", "parquet", "mixed", until="until", **SKIP)},
        odd_hours=(datetime(2012, 11, 4, 1, 30),),
    ),
    Recipe(
        {
            "period": "2mo",
            "timezone": "Pacific/Auckland",
            "end": date(2009, 8, 15),
            "events": {"state_signal": "level"},
            "groups": {"guilds": {}},
        },
        datetime(2008, 2, 19, 5),
        datetime(2009, 8, 14, 22),
        {
            "trust": source("state", "parquet", time_format="epoch_s", detect=False, **ACTIONS),
            "trade": source("activity", "parquet", time_format="epoch_ns", detect=False),
        },
        {"guilds": "parquet"},
    ),
    Recipe(
        {
            "period": "12h",
            "timezone": "Europe/Berlin",
            "start": datetime(2018, 3, 22, 5, tzinfo=UTC),
            "communities": {"methods": ["cpm", "cnm"], "size_groups": [2, 5, 6]},
            "events": {"thresholds": [0.8, 1.0, 1.4]},
        },
        datetime(2018, 3, 22, 6),
        datetime(2018, 3, 29, 9),
        {
            "attack": source("activity", time_format="epoch_us", weights=WHOLE, min_links=4),
            "message": source("activity", times="mixed", integer_ids=True, **SKIP),
        },
        odd_hours=(datetime(2018, 3, 25, 2, 30),),
    ),
    Recipe(
        {"period": "2y", "start": date(1990, 1, 1)},
        datetime(1990, 1, 1),
        datetime(2005, 1, 1),
        {
            "school": source("state", time=False),
            "papers": source("activity", "parquet", time_format="year", min_links=3),
            "board": source(
                "state",
                time_format="year",
                until="until",
                until_inclusive=False,
                detect_at=date(2000, 1, 1),
            ),
        },
    ),
    Recipe(
        {"period": "3d", "timezone": "America/Chicago", "communities": {"methods": ["cpm"]}},
        datetime(2016, 2, 25),
        datetime(2016, 3, 31),
        {
            "visit": source("activity", time_format="d/M/yyyy", where="level >= 2", **SKIP),
            "trust": source("state", "parquet", "offset", min_links=2, **ACTIONS, **SKIP),
            "trade": source(
                "activity", "parquet", "date", weights=WHOLE, directed=False, min_links=2
            ),
            "lease": source("state", "csv.gz", until="until", directed=False, detect=False),
        },
    ),
]
