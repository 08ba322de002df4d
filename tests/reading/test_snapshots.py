"""Lists of all that is live, dated groups, and times in the names of files."""

import random
from datetime import datetime, timedelta
from itertools import groupby

import pytest

from coevo_spark import CoevoError
from coevo_spark.reading.times.file_names import times_in_names
from tests.logs import START, activity, cliques, day, read, state, write
from tests.reading.kept import csv_text, kept


def ties(folder, spark, relation, **top):
    """(src, dst, first day, day of the end), and the facts."""
    with kept(folder, spark, relations={"log": relation}, **top) as (rows, facts):
        names = dict(map(tuple, rows.nodes().collect()))

        def days(micros):
            return micros and (datetime(1970, 1, 1) + timedelta(microseconds=micros) - START).days

        found = [
            (names[row.src], names[row.dst], days(row.time), days(row.until))
            for row in rows.of(0).collect()
        ]
    return sorted(found), facts


def runs(listed, steps):
    """For each item of the lists: its runs as (first step, first step without it)."""
    for item in sorted(set().union(*listed.values())):
        for is_in, run in groupby(steps, lambda step, item=item: item in listed[step]):
            if is_in:
                run = list(run)
                yield (*item, run[0], next((step for step in steps if step > run[-1]), None))


@pytest.mark.each_engine
@pytest.mark.spark35
def test_consecutive_listings_are_one_spell(tmp_path, spark):
    rng, days = random.Random(1), [0, 3, 7, 14, 15, 21, 28, 35]
    pairs = [(a, b) for a in "abcdef" for b in "abcdef" if a != b]
    listed = {number: set(rng.sample(pairs, 18)) for number in days}
    rows = [(*pair, day(number)) for number in days for pair in listed[number]]
    rows += rng.sample(rows, 20)
    rng.shuffle(rows)
    found, facts = ties(tmp_path, spark, state(write(tmp_path, rows), snapshots=True))
    assert found == list(runs(listed, days))
    assert "all its ties count as starting then" in facts.notices[0]
    assert facts.rows.counts["log"]["kept"] == len(rows)
    assert facts.rows.relations[0].has_until and len(facts.timeline.periods) == 6


def test_what_makes_a_list(tmp_path, spark):
    rows = [
        *(("a", "b", day(number), "friend") for number in (0, 7, 28)),
        ("b", "a", day(14), "friend"),
        ("c", "d", day(3), "trade"),  # of another log
        ("c", "c", day(21), "friend"),  # a list with no tie
        ("e", "f", day(10), "friend"),  # a broken list
    ]
    path = write(tmp_path, csv_text("src,dst,time,type", rows))
    keys = {"where": "type = 'friend'", "gaps": [[day(9), day(11)]], "directed": False}
    found, facts = ties(tmp_path, spark, state(path, snapshots=True, **keys))
    found = [(*sorted(tie[:2]), *tie[2:]) for tie in found]
    assert found == [("a", "b", 0, 21), ("a", "b", 28, None), ("e", "f", 10, 14)]
    assert any("no row passes where at 1 of 7 times" in notice for notice in facts.notices)


def test_lists_that_are_stamped_row_by_row_stop_the_run(tmp_path, spark):
    rows = [(f"a{n}", "b", day(7 * week, 1 + n / 60)) for week in range(4) for n in range(30)]
    with pytest.raises(CoevoError, match="Give the rows of one list one time"):
        ties(tmp_path, spark, state(write(tmp_path, rows), snapshots=True))


def stays(folder, spark, header, rows, **keys):
    groups = {"path": write(folder, csv_text(header, rows)), "time": "time", **keys}
    relations = {"trade": activity(write(folder, cliques(2, weeks=5)))}
    with kept(folder, spark, relations=relations, groups={"guilds": groups}) as (found, facts):
        assert found.facts.dated_groups == ["guilds"] and len(facts.timeline.periods) == 5
        return sorted(map(tuple, found.given_stays("guilds", facts.timeline.periods).collect()))


STAYS = [("blue", "c0n0", 2, 5), ("red", "c0n0", -1, 2), ("red", "c0n1", 1, 5)]


@pytest.mark.each_engine
def test_groups_with_ends(tmp_path, spark):
    rows = [
        ("red", "c0n0", day(-90), day(8)),
        ("red", "c0n0", day(9), day(15)),
        ("blue", "c0n0", day(15), ""),
        ("red", "c0n1", day(8), day(400)),
        ("red", "c0n2", day(8), day(9)),
        ("red", "c1n2", day(300), ""),
    ]
    assert stays(tmp_path, spark, "group,node,time,left", rows, until="left") == STAYS


def test_groups_with_actions(tmp_path, spark):
    rows = [("red", "c0n0", day(-90), "in"), ("red", "c0n0", day(15), "out")]
    rows += [("blue", "c0n0", day(15), "in"), ("red", "c0n1", day(8), "in")]
    keys = {"action": "move", "grant": "in", "revoke": "out"}
    assert stays(tmp_path, spark, "group,node,time,move", rows, **keys) == STAYS


def test_groups_as_snapshots(tmp_path, spark):
    rows = [("red", "c0n0", day(number)) for number in (-9, 1, 8)]
    rows += [("blue", "c0n0", day(number)) for number in (15, 22)]
    rows += [("red", "c0n1", day(number)) for number in (8, 15, 22)]
    assert stays(tmp_path, spark, "group,node,time", rows, snapshots=True) == STAYS


def test_groups_with_no_end_overlap_and_without_the_key_time_are_fixed(tmp_path, spark):
    rows = [("red", "c0n0", day(1)), ("blue", "c0n0", day(15))]
    assert stays(tmp_path, spark, "group,node,time", rows) == [STAYS[0], ("red", "c0n0", 0, 5)]
    groups = {"guilds": {"path": write(tmp_path, csv_text("group,node,time", rows))}}
    relations = {"trade": activity(write(tmp_path, cliques(2)))}
    with kept(tmp_path, spark, relations=relations, groups=groups) as (found, _):
        assert (found.facts.groups, found.facts.dated_groups) == (["guilds"], [])


def test_a_list_with_no_tie_changes_the_digests(tmp_path, spark):
    rows = [("a", "b", day(0)), ("c", "d", day(14))]
    paths = (write(tmp_path, [*rows, ("a", "a", day(number))]) for number in (3, 9))
    one, other = (ties(tmp_path, spark, state(path, snapshots=True))[1] for path in paths)
    assert one.rows.digests != other.rows.digests


def test_groups_that_all_miss_the_window_stop_the_run(tmp_path, spark):
    with pytest.raises(CoevoError, match=r"guilds has no member.*none lies in the window"):
        stays(tmp_path, spark, "group,node,time", [("red", "c0n0", day(900))])


def test_a_file_for_each_year(tmp_path, spark):
    for year in range(2001, 2004):
        write(tmp_path, "n1, n2\nn1, n3\n", f"nets/{year}.csv")
    relation = activity(tmp_path / "nets", time="file", columns=["src", "dst"])
    links, facts = read(tmp_path, spark, relation, period="1y")
    assert [link[2][:10] for link in links] == ["2001-01-01", "2002-01-01", "2003-01-01"] * 2
    assert facts["complete"] == [True] * 3


def test_a_column_called_file_wins_over_the_name(tmp_path, spark):
    path = write(tmp_path, "src,dst,File\na,b,2006-05-06\n", "2001.csv")
    assert read(tmp_path, spark, activity(path, time="file"))[0][0][2] == "2006-05-06 00:00:00"


def test_snapshots_in_files(tmp_path, spark):
    common = "src,dst\n" + "".join(f"x,y{number}\n" for number in range(12))
    for name, more in {"02": "a,b\n", "09": "a,b\n", "16": ""}.items():
        write(tmp_path, common + more, f"lists/s2_2006-01-{name}.csv")
    found, _ = ties(tmp_path, spark, state(tmp_path / "lists", time="file", snapshots=True))
    assert found[0] == ("a", "b", 0, 14) and [tie[2:] for tie in found[1:]] == [(0, None)] * 12


@pytest.mark.parametrize(
    ("paths", "times"),
    [
        ("s1_20060301.csv.gz s2_20060302.csv.gz", ["2006-03-01", "2006-03-02"]),
        ("2006-03-01T10-30-00Z.tsv", ["2006-03-01T10:30:00Z"]),
        ("x_2006_03.csv x_2006_04.csv", ["2006-03", "2006-04"]),
        ("ties-13.03.2006.csv", ["13/03/2006"]),
        ("ties_Mar2006.csv ties_April2006.csv", ["Mar 2006", "April 2006"]),
        ("s50-wave1.dat s50-wave2.dat", ["1", "2"]),
        ("/d7/2006/3/1/ties.csv /d7/2006/3/2/ties.csv", ["2006-03-01", "2006-03-02"]),
        ("/2006-03-01/part-0.csv /2006-03-01/part-1.csv", ["2006-03-01", "2006-03-01"]),
        ("/d7/2006-03-01/part-0.csv /d7/2006-03-02/part-0.csv", ["2006-03-01", "2006-03-02"]),
        ("/export-2024-01-05/1999.csv /export-2024-01-05/2000.csv", ["1999", "2000"]),
        ("/export-2024-01-05/wave1.csv /export-2024-01-05/wave2.csv", ["1", "2"]),
    ],
)
def test_times_in_names(paths, times):
    assert times_in_names(paths.split()) == times


@pytest.mark.parametrize(
    "paths",
    [
        "2006.csv notes.csv",
        "a1_b1.csv a2_b2.csv",
        "a_2001_saved_2024-05-01.csv a_2002_saved_2024-05-01.csv",
        "a_2006-03-01_2006-03-07.csv a_2006-03-08_2006-03-14.csv",
    ],
)
def test_names_with_no_clear_time(paths):
    with pytest.raises(CoevoError, match="do not each hold one date or number"):
        times_in_names(paths.split())


@pytest.mark.parametrize(
    ("paths", "times"),
    [
        ("2006-03-01/a_v1.csv 2006-03-02/a_v1.csv", "2006-03-01 2006-03-02"),
        ("a_2006-03-01_0001.csv a_2006-03-01_0002.csv", "2006-03-01 2006-03-01"),
        ("20060301T2330Z.csv", "2006-03-01T23:30:00Z"),
        ("2006-03-01T23:30:00+0900.csv", "2006-03-01T23:30:00+0900"),
        ("marriages_2001.csv marriages_2002.csv", "2001 2002"),
    ],
)
def test_what_only_looks_like_a_time_in_a_name_is_passed_over(paths, times):
    assert times_in_names(paths.split()) == times.split()
