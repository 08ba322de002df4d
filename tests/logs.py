"""Small logs and studies for tests."""

import itertools
from datetime import UTC, datetime, timedelta

import coevo_spark as coevo
from coevo_spark.pipeline.run import open_run
from coevo_spark.reading import stage as reading
from coevo_spark.reading.rows import NO_TIME

_names = itertools.count()
START = datetime(2006, 1, 2)
WIDE = {"start": "1960-01-01", "end": "2030-01-01", "period": "10y"}


def day(number, hours=12):
    return (START + timedelta(days=number, hours=hours)).isoformat()


def write(folder, content, name=None):
    """`content` is text, bytes, or rows under the header src,dst,time."""
    if isinstance(content, list):
        content = "".join(
            ",".join(map(str, row)) + "\n" for row in [("src", "dst", "time"), *content]
        )
    path = folder / (name or f"log{next(_names)}.csv")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def activity(path=None, **keys):
    return {"kind": "activity", "path": path, **keys}


def state(path=None, **keys):
    return {"kind": "state", "path": path, **keys}


def run(folder, spark, relations, frames=None, **keys):
    study = coevo.Study(relations=relations, **keys)
    return coevo.run(study, folder / f"out{next(_names)}", spark, frames, report=False)


def read(folder, spark, relation, frame=None, **keys):
    """A relation's kept links as sorted (src, dst, time in UTC[, weight]), and the facts."""
    study = coevo.Study(relations={"log": relation}, **keys or WIDE)
    frames = None if frame is None else {"log": frame}
    with open_run(study, folder / f"out{next(_names)}", spark, frames) as runner:
        links, facts = runner.value(reading.ROWS), runner.output(reading.read).facts
        names = dict(map(tuple, links.nodes().collect()))
        found = [
            (names[row.src], names[row.dst], _shown(row.time))
            + ((float(row.links),) if relation.get("weight") else ())
            for row in links.of(0).collect()
        ]
        return sorted(found), facts.describe() | {"complete": facts.timeline.periods.complete}


def _shown(micros):
    if micros == NO_TIME:
        return ""
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=micros)
    return moment.replace(tzinfo=None).isoformat(" ")


def cliques(count, size=3, weeks=4):
    """Rows in which each of `count` cliques is fully linked in every week."""
    pairs = list(itertools.combinations(range(size), 2))
    return [
        (f"c{clique}n{a}", f"c{clique}n{b}", day(7 * week + clique % 7))
        for clique in range(count)
        for week in range(weeks)
        for a, b in pairs
    ]
