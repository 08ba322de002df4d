"""Invented logs, and the drafts that `coevo init` writes for them."""

import csv
import io
import random
import tomllib
from datetime import datetime, timedelta

from coevo_spark import Study
from coevo_spark.cli.init import write_draft
from tests.logs import write

START = datetime(2020, 1, 6)


def links(count=600, people=30, days=140, seed=0):
    """(a, b, time) in the order of time. Pairs repeat, in both directions."""
    draw = random.Random(seed)
    seconds = sorted(draw.randrange(days * 86_400) for _ in range(count))
    senders = [draw.randrange(people) for _ in seconds]
    return [
        (a + 1, (a + draw.choice((-2, -1, 1, 2))) % people + 1, START + timedelta(seconds=second))
        for a, second in zip(senders, seconds, strict=True)
    ]


def ties(**options):
    """Each pair of `links` once."""
    return list({(a, b): (a, b, time) for a, b, time in reversed(links(**options))}.values())[::-1]


def table(header, rows, delimiter=","):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([header.split(","), *rows] if header else rows)
    return text.getvalue()


def draft(folder, files, **options):
    """`files` has each file's content by its name, or None if it is there already."""
    paths = [
        folder / name if content is None else write(folder, content, name)
        for name, content in files.items()
    ]
    write_draft(list(map(str, paths)), folder / "study.toml", **options)
    return folder / "study.toml"


def study(folder, files, **options):
    return Study.from_toml(draft(folder, files, **options))


def relation(folder, content, name="log.csv"):
    (only,) = study(folder, {name: content}).relations.values()
    return only


def keys(folder, files):
    return tomllib.loads(draft(folder, files).read_text())
