"""Seeded studies with every kind of relation, against the slow reference."""

import random

import numpy as np
import pytest

from coevo_spark.analyses.pair_order import rates
from coevo_spark.engine.sail_engine import SailEngine
from tests.reference import pair_order as reference
from tests.reference.pair_order import DAY, HOUR, SECOND, Relation

START = 19_000 * DAY
WINDOW = (START, START + 90 * DAY)
PEOPLE = 70


def random_study(seed):
    """An activity, and others that echo it after a while, at once, or not at all."""
    rng = random.Random(seed)
    pairs = [rng.sample(range(PEOPLE), 2) for _ in range(110)]

    def any_time(before=0):
        return START + rng.randrange(-before * 86_400, 90 * 86_400) * SECOND

    def link(pair, time):
        src, dst = pair if rng.random() < 0.7 else pair[::-1]
        return {"src": src, "dst": dst, "time": time}

    causes = [link(pair, any_time()) for pair in pairs for _ in range(rng.randrange(7))]
    causes += [link((row["dst"], row["src"]), row["time"]) for row in rng.sample(causes, 20)]
    relations = [Relation("cause", causes, False, True, 0, [WINDOW])]
    for form in rng.sample(["activity", "activity", "until", "revokes", "lasting"], 2):
        resolution, directed = rng.choice([0, 0, DAY]), rng.random() < 0.7
        delay = rng.choice([-600, 600, 7200]) * SECOND if not resolution else 4 * DAY
        rows = [link(pair, any_time(10)) for pair in pairs if rng.random() < 0.4]
        for row in rng.sample(causes, rng.choice([10, 150, 250])):
            later = row["time"] + (delay if rng.random() < 0.9 else 0)
            rows.append(link((row["dst"], row["src"]), later))
        for row in rows:
            row["time"] -= row["time"] % (resolution or 1)
            if form == "until":
                row["until"] = rng.choice([None, *(row["time"] + n * DAY for n in (0, 1, 2, 9, 9))])
            if form == "revokes":
                row["revokes"] = rng.random() < 0.4
            if form != "activity" and rng.random() < 0.05:
                row["time"] = None
            if not directed:
                row["src"], row["dst"] = sorted((row["src"], row["dst"]))
        if form == "revokes":
            rows += [row | {"revokes": not row["revokes"]} for row in rng.sample(rows, 5)]
        gap = any_time()
        observed = rng.choice([[WINDOW], [(START + 5 * DAY, gap), (gap + 2 * DAY, WINDOW[1])]])
        name = f"{form} {len(relations)}"
        relations.append(Relation(name, rows, form != "activity", directed, resolution, observed))
    rng.shuffle(relations)
    return relations


def log_ratio(time):
    return np.sin(time / (7.3 * HOUR)) / 2


def stretch(time):
    return time // (3 * DAY) % 40


def assert_rows_match(found, wanted):
    assert len(found) == len(wanted)
    for row, other in zip(found, wanted, strict=True):
        assert {name: row[name] for name in other} == {
            name: pytest.approx(value, rel=1e-6, abs=1e-8) if isinstance(value, float) else value
            for name, value in other.items()
        }


def check_against_reference(seed, tables_of, monkeypatch):
    monkeypatch.setattr(rates, "log_ratios", lambda times, *_: log_ratio(times))
    monkeypatch.setattr(rates, "_stretches", lambda times, _: stretch(times))
    relations = random_study(seed)
    kinds = [
        kind
        for relation in relations
        for kind in reference.kinds(relation, len(relation.rows[0]) > 3)
    ]
    order, leads = tables_of(relations, WINDOW)
    wanted_order, wanted_leads = reference.tables(kinds, log_ratio, stretch, 0.05)
    assert_rows_match(order, wanted_order)
    assert_rows_match(leads, wanted_leads)
    return leads


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5, 7, 102, 105])
def test_tables_match_the_reference(seed, tables_of, monkeypatch):
    check_against_reference(seed, tables_of, monkeypatch)


@pytest.mark.each_engine
@pytest.mark.spark35
def test_every_engine_matches_the_reference(tables_of, monkeypatch):
    assert any(row["leader"] for row in check_against_reference(3, tables_of, monkeypatch))


@pytest.mark.parametrize("seed", [1, 2])
def test_keys_row_order_and_slices_change_nothing(seed, tables_of, engine, monkeypatch):
    relations, rng = random_study(seed), random.Random(0)
    wanted = tables_of(relations, WINDOW, "Europe/Berlin")
    keys = rng.sample(range(2**31 - 1), PEOPLE)

    def renamed(relation):
        rows = [row | {"src": keys[row["src"]], "dst": keys[row["dst"]]} for row in relation.rows]
        return relation._replace(rows=rng.sample(rows, len(rows)))

    assert isinstance(engine, SailEngine)
    monkeypatch.setattr(engine, "_slices", 3)
    found = tables_of([renamed(relation) for relation in relations], WINDOW, "Europe/Berlin")
    for rows, others in zip(found, wanted, strict=True):
        assert_rows_match(rows, others)
