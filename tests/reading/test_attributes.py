"""The source with one row for each person."""

import pandas as pd
import pytest

from coevo_spark import CoevoError
from tests.logs import activity, day, write
from tests.reading.kept import kept

COLUMNS = {"country": "category", "level": "number"}


def attributes(folder, spark, content, top=None, **keys):
    log = write(folder, [("a", "b", day(0)), ("b", "c", day(1))])
    is_text = isinstance(content, str)
    source = {"path": write(folder, content) if is_text else None, "columns": COLUMNS, **keys}
    frames = None if is_text else {"attributes": content}
    study = {"relations": {"log": activity(log)}, "attributes": source, **(top or {})}
    with kept(folder, spark, frames, **study) as (rows, facts):
        assert rows.facts.attributes == COLUMNS
        names = dict(map(tuple, rows.nodes().collect()))
        found = sorted((names[row.key], row.a0, row.a1) for row in rows.attributes().collect())
    return found, facts


@pytest.mark.each_engine
def test_values_are_read_with_the_care_of_any_source(tmp_path, spark):
    text = "Level;node;country\n1,5;A;Co\u0302te\nNA;a; Côte\n;b;NA\n2;z;None\n3;y;out\n"
    found, facts = attributes(
        tmp_path, spark, text, {"id_case": "ignore"}, where="country != 'out'"
    )
    assert found == [("a", "Côte", 1.5), ("b", None, None), ("z", "None", 2.0)]
    assert "1 of the 3 people in the logs have no row in attributes" in facts.notices[0]


def test_a_frame_and_a_file_with_no_header(tmp_path, spark):
    frame = pd.DataFrame({"node": list("abc"), "country": [1, 2, None], "level": [0.25, None, 3]})
    expected = [("a", "1", 0.25), ("b", "2", None), ("c", None, 3.0)]
    found, facts = attributes(tmp_path, spark, frame)
    assert found == expected and not facts.notices
    text, header = "a,1,.25\nb,2,\nc,,3\n", ["node", "country", "level"]
    assert attributes(tmp_path, spark, text, header=header)[0] == expected


def test_categories_that_differ_only_in_case_are_counted(tmp_path, spark):
    _, facts = attributes(tmp_path, spark, "node,country,level\na,FR,\nb,fr,\nc,DE,\n")
    assert "1 of 3 categories of a column differ from another only in case" in facts.notices[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,FR,1\na,FR,2\n", "'level' has different values for one person: 'a' has"),
        ("a,FR,1\nb,FR,high\n", "(?s)level is no number.*high"),
        ("x,FR,1\n", "attributes shares no id with the logs: it has 'x'"),
    ],
)
def test_refusals(tmp_path, spark, rows, message):
    with pytest.raises(CoevoError, match=message):
        attributes(tmp_path, spark, f"node,country,level\n{rows}", {"separate_nodes": True})
