"""A cell that lists several receivers gives a link to each."""

import json
import re

import pandas as pd
import pytest

from coevo_spark import CoevoError
from coevo_spark.reading.rows import BAD, FILTERED, LINK
from tests.logs import activity, day, state, write
from tests.reading.marks import on_each_engine
from tests.reading.reader import read_sources

PAIRS = [("1", "2"), ("1", "3"), ("2", "3"), ("3", "1")]
CELLS = [
    ("2, 3", ","),
    ("2;3;", ";"),
    ("2 | 3", "|"),
    ("2  3", " "),
    ("['2', '3']", ","),
    ('["2","3"]', ","),
    ("{2,3}", ","),
    ('c("2", "3")', ","),
    ("(2, 3)", ","),
    ("2\u30013", "\u3001"),
    ("2 and 3", " and "),
]


def log(folder, pairs, **keys):
    path = write(folder, "")
    pd.DataFrame(pairs, columns=["src", "dst"]).assign(time=day(0)).to_csv(path, index=False)
    return activity(path, **keys)


@pytest.mark.parametrize("case", on_each_engine(CELLS, every=4))
def test_lists_in_text_need_their_separator(case, spark, tmp_path):
    cell, separator = case
    pairs = [("1", cell), *PAIRS[2:]]
    with pytest.raises(CoevoError, match=f'list other ids.*split = "{re.escape(separator)}"'):
        read_sources(tmp_path, spark, log=log(tmp_path, pairs))
    assert read_sources(tmp_path, spark, log=log(tmp_path, pairs, split=separator)).pairs() == PAIRS


@pytest.mark.each_engine
def test_separators_in_quotes_are_part_of_an_id(spark, tmp_path):
    cells = [""" "Roe, A", O'Neil, D'Arcy""", """['Roe, A', "O'Neil", "D'Arcy"]"""]
    found = read_sources(
        tmp_path, spark, log=log(tmp_path, [("a", cell) for cell in cells], split=",")
    )
    assert [dst for _, dst in found.pairs()] == sorted(["Roe, A", "O'Neil", "D'Arcy"] * 2)


def test_lists_can_be_declared_ids(spark, tmp_path):
    pairs = [("1", "2,3"), *PAIRS[2:]]
    assert read_sources(tmp_path, spark, log=log(tmp_path, pairs, split=False)).pairs() == pairs


@pytest.mark.parametrize(
    ("pairs", "separator"),
    [
        ([("Doe, Jane", "Smith, John; Roe, Ann"), ("Smith, John", "Roe, Ann")], ";"),
        ([("a@x.test", "b@x.test, c@x.test")], ","),
        ([("a", "@b @c")], " "),
        ([("101", "102,103"), ("102", "103")], ","),
    ],
)
def test_the_separator_is_told_from_what_is_inside_ids(pairs, separator, spark, tmp_path):
    with pytest.raises(CoevoError, match=f'split = "{separator}"'):
        read_sources(tmp_path, spark, log=log(tmp_path, pairs))


@pytest.mark.parametrize(
    "pairs",
    [
        [("Doe, Jane", "Smith, John"), ("John", "Roe, Ann"), ("Smith", "Doe, Jane")],
        [("Ann", "Lee"), ("Lee", "Ann Lee"), ("Mary Poe", "Ann")],
        [("(1, 2)", "(2, 1)"), ("(2, 1)", "(1, 2)"), ("1", "2")],
        [("1", "room 2"), ("2", "room 1")],
        [("a", "[deleted]"), ("b", "[CLAN] a")],
    ],
)
def test_ids_with_separators_are_ids(pairs, spark, tmp_path):
    assert read_sources(tmp_path, spark, log=log(tmp_path, pairs)).pairs() == sorted(pairs)


@pytest.mark.each_engine
@pytest.mark.parametrize("kind", ["json", "parquet", "pandas", "spark"])
def test_typed_lists_need_no_key(kind, spark, tmp_path):
    receivers = [[2, 3, 9], [3], [1], [], None]
    records = [{"src": src, "dst": dst} for src, dst in enumerate(receivers, 1)]
    path, frame = None, pd.DataFrame(records)
    if kind == "json":
        path = write(tmp_path, "\n".join(map(json.dumps, records)), "log.jsonl")
    elif kind == "parquet":
        frame.to_parquet(path := tmp_path / "log.parquet")
    elif kind == "spark":
        frame = spark.createDataFrame(list(enumerate(receivers, 1)), "src int, dst array<int>")
    relation = state(path, time=False, bad_rows="skip", where="dst IS NULL OR dst != 9")
    found = read_sources(tmp_path, spark, {} if path else {"log": frame}, log=relation)
    assert found.pairs() == PAIRS
    assert found.statuses() == {LINK: 4, BAD: 1, FILTERED: 1}


def test_a_list_of_senders_is_refused(spark, tmp_path):
    frame = pd.DataFrame({"src": [[1, 2]], "dst": [3], "time": day(0)})
    with pytest.raises(CoevoError, match="'src' holds lists"):
        read_sources(tmp_path, spark, {"log": frame}, log=activity())
    with pytest.raises(CoevoError, match=r"'src' has cells that list other ids.*swap src and dst"):
        read_sources(tmp_path, spark, log=log(tmp_path, [("1;2", "3"), ("1", "2")]))
