"""Small random logs with every kind of relation, as the reference's `Log` and as a study."""

import random
from datetime import datetime, timedelta

import pandas as pd

import coevo_spark as coevo
from tests.reference.predictors import DAY, Log, Relation

START = datetime(2021, 3, 1)


def random_log(seed, people=14, days=8, links=90, all_compete=False):
    draw = random.Random(seed)
    ids = [f"p{number}" for number in range(people)]

    def pair():
        first = min(draw.randrange(people), draw.randrange(people))
        return ids[first], draw.choice([one for one in ids if one != ids[first]])

    def time(first=0):
        # Many stamps are equal, or fall on a period's edge or a memory's end.
        return draw.randrange(first, days) * DAY + draw.choice(
            [0, 600, *draw.sample(range(DAY), 5)]
        )

    def snapshot(first):
        return draw.randrange(first, days) * DAY + 300

    trust = [pair() for _ in range(links // 4)]
    allied = [(*pair(), snapshot(-1)) for _ in range(links // 2)]
    allied = [(*row, row[2] + DAY * draw.randint(1, 5)) for row in allied]
    stays = [(group, one, -DAY, None) for group in "abc" for one in draw.sample(ids, 3)]
    for one in ids * 2:
        since = draw.randrange(-DAY, days * DAY)
        stays.append((draw.choice("abc"), one, since, since + draw.randrange(1, 3 * DAY)))
    relations = {
        "trade": Relation([(*pair(), time(), draw.randint(1, 3)) for _ in range(links)]),
        "meet": Relation(
            [(*pair(), draw.randrange(days) * DAY, 1) for _ in range(links // 4)],
            directed=False,
            has_bare_dates=True,
            resolution=DAY,
        ),
        "trust": Relation(
            [
                (*draw.choice(trust), time(-1), draw.choice(["grant", "grant", "revoke"]))
                for _ in range(links)
            ],
            "action",
        ),
        "ally": Relation(allied, "until", directed=False, resolution=DAY),
    }
    attributes = {
        one: (draw.choice(["x", "y", None]), draw.choice([1.5, 4.0, -2.0, None]))
        for one in [*ids[2:], "only here"]
    }
    return Log(relations, days, 2 * DAY, DAY, stays, attributes, all_compete)


def as_study(log, folder, seed=0, **predictors):
    folder.mkdir(parents=True, exist_ok=True)

    def written(name, rows, columns, form="%Y-%m-%d %H:%M:%S"):
        frame = pd.DataFrame(rows, columns=columns)
        for column in {"time", "until"} & set(columns):
            frame[column] = (START + pd.to_timedelta(frame[column], "m")).dt.strftime(form)
        frame.to_csv(folder / f"{name}.csv", index=False)
        return {"path": folder / f"{name}.csv"}

    relations = {}
    for name, relation in log.relations.items():
        last = {"activity": "weight"}.get(relation.kind, relation.kind)
        form = ["%Y-%m-%d"] if relation.has_bare_dates else []
        relations[name] = written(name, relation.rows, ["src", "dst", "time", last], *form)
        relations[name] |= {"kind": "activity" if last == "weight" else "state", last: last}
        relations[name] |= {"directed": relation.directed}
        relations[name] |= {"grant": "grant", "revoke": "revoke"} if last == "action" else {}
    people = [(one, *values) for one, values in log.attributes.items()]
    return coevo.Study(
        period="1d",
        start=START,
        end=START + timedelta(days=log.days),
        seed=seed,
        relations=relations,
        groups={
            "clans": written("clans", log.stays, ["group", "node", "time", "until"])
            | {"time": "time", "until": "until"}
        },
        attributes=written("people", people, ["node", "country", "level"])
        | {"node": "node", "columns": {"country": "category", "level": "number"}},
        predictors={
            "memory": f"{log.memory // DAY}d",
            "silence": f"{log.silence // DAY}d",
            "candidates": "all" if log.all_compete else "active",
        }
        | predictors,
    )
