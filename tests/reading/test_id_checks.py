"""The same person is the same node in every source, or the run stops."""

import unicodedata
from itertools import pairwise

import pandas as pd
import pytest

from coevo_spark import CoevoError
from coevo_spark.reading.logs import file_name
from tests.logs import activity, day, write
from tests.reading.reader import read_sources


def chain(folder, ids, name=None):
    return activity(write(folder, [(*pair, day(0)) for pair in pairwise(ids)], name))


@pytest.mark.each_engine
@pytest.mark.parametrize("ids", [["Ann", "Bob"], ["ÉMILE", "ΟΔΟΣ"], ["STRASSE", "Иван"]])
def test_ids_that_differ_in_case_need_a_key(ids, spark, tmp_path):
    lower = [node.lower().replace("ss", "ß") for node in ids]
    logs = {"log": chain(tmp_path, ids), "other": chain(tmp_path, lower)}
    with pytest.raises(CoevoError, match=rf"2 of its 2 ids.*'{ids[0]}' and '{lower[0]}'.*id_case"):
        read_sources(tmp_path, spark, **logs)
    merged = read_sources(tmp_path, spark, top={"id_case": "ignore"}, **logs)
    assert merged.pairs() == merged.pairs("other") == [tuple(map(str.casefold, ids))]


def test_case_can_be_kept_and_few_twins_are_only_counted(spark, tmp_path):
    kept = read_sources(tmp_path, spark, top={"id_case": "keep"}, log=chain(tmp_path, ["a", "A"]))
    assert (kept.pairs(), kept.logs.notices) == ([("a", "A")], [])
    many = ["a", "A", *map(str, range(1998))]
    (notice,) = read_sources(tmp_path, spark, log=chain(tmp_path, many)).logs.notices
    assert "log, 2 of 2,000 ids" in notice
    with pytest.raises(CoevoError, match="2 of its 1,999 ids"):
        read_sources(tmp_path, spark, log=chain(tmp_path, many[:-1]))


def test_the_members_of_groups_are_checked_too(spark, tmp_path):
    log = chain(tmp_path, ["a", "b"])
    for member, cause in (("A", "id_case"), ("z", "(?s)clans shares no node.*'z'.*'a', 'b'")):
        groups = {"clans": {"path": write(tmp_path, f"group,node\n1,{member}\n")}}
        with pytest.raises(CoevoError, match=cause):
            read_sources(tmp_path, spark, top={"groups": groups}, log=log)


@pytest.mark.each_engine
def test_composed_and_decomposed_accents_are_one_id(spark, tmp_path):
    ids = ["José", "한글", "\u212b"]
    composed, decomposed = (
        [unicodedata.normalize(form, node) for node in ids] for form in ("NFC", "NFD")
    )
    frame = pd.DataFrame({"src": decomposed[:2], "dst": decomposed[1:], "time": day(0)})
    found = read_sources(
        tmp_path, spark, {"other": frame}, log=chain(tmp_path, ids), other=activity()
    )
    assert found.pairs() == found.pairs("other") == [(*composed[:2],), (*composed[1:],)]


@pytest.mark.each_engine
def test_a_relation_that_shares_no_node_needs_a_key(spark, tmp_path):
    logs = {name: chain(tmp_path, ids) for name, ids in (("a", "12"), ("b", "23"), ("c", "xy"))}
    logs["empty"] = chain(tmp_path, [])
    with pytest.raises(CoevoError, match=r"(?s)c shares no.*'x', 'y'.*'1', '2'.*separate_nodes"):
        read_sources(tmp_path, spark, **logs)
    found = read_sources(tmp_path, spark, top={"separate_nodes": True}, **logs)
    assert found.logs.separate == ["c"]


@pytest.mark.each_engine
def test_ids_in_filtered_rows_do_not_count(spark, tmp_path):
    path = write(tmp_path, [("a", "b", day(0)), ("x", "y", day(0)), ("A", "b", day(0))])
    logs = {name: activity(path, where=f"src = '{name}'") for name in "ax"}
    with pytest.raises(CoevoError, match="a shares no node"):
        read_sources(tmp_path, spark, **logs)


@pytest.mark.each_engine
def test_zeros_that_one_file_has_lost_are_refused(spark, tmp_path):
    whole = chain(tmp_path, ["0123", "4567", "8901"], "log/a.csv")
    lost = chain(tmp_path, ["123", "4567", "8901"], "log/b.csv")
    for logs in ({"one": whole, "other": lost}, {"log": activity(tmp_path / "log")}):
        with pytest.raises(CoevoError, match=r"b\.csv\)? has '123' where .*a\.csv\)? has '0123'"):
            read_sources(tmp_path, spark, **logs)


def test_a_group_is_one_however_its_accents_are_saved(spark, tmp_path):
    top = {"groups": {"clans": {"path": write(tmp_path, "group,node\né,a\ne\u0301,b\n")}}}
    found = read_sources(tmp_path, spark, top=top, log=chain(tmp_path, "ab"))
    rows = found.workspace.read_scratch(file_name(found.study, "clans")).collect()
    assert [row.label for row in rows] == ["é", "é"]


def test_7_and_007_in_one_column_are_two_nodes(spark, tmp_path):
    ids = ["1", "001", "2", "002", "3", "003", "x"]
    found = read_sources(tmp_path, spark, log=chain(tmp_path, ids), other=chain(tmp_path, "123"))
    assert len(found.pairs()) == 6


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["17.0", "guest", "18"], ["17", "guest", "18"]),
        (["17", "17.0", "18", "18.0", "19", "19.0", "x"], ["17", "18", "19", "x"]),
        (["guest", '"1,234"', "17"], ["guest", "1234", "17"]),
        (["17", "1.0", "1.5", "18"], ["17", "1.0", "1.5", "18"]),
    ],
)
def test_a_number_is_one_id_however_it_is_written(written, meant, spark, tmp_path):
    logs = {"log": chain(tmp_path, written), "other": chain(tmp_path, ["17", "18"])}
    found = read_sources(tmp_path, spark, **logs)
    assert {node for pair in found.pairs() for node in pair} == set(meant)
