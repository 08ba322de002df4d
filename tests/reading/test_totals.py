"""A summary line is a bad row, and a node that is called Total is a node."""

import pandas as pd
import pytest

from coevo_spark import CoevoError
from coevo_spark.reading.rows import BAD, LINK
from tests.logs import day, state, write
from tests.reading.marks import on_each_engine
from tests.reading.reader import read_sources

TIMED = f"src,dst,time\n1,2,{day(0)}\n2,3,\n"
UNTIMED = "src,dst\n1,2\n2,3\n"
SUMMED = [
    TIMED + "Total,2,\n",
    TIMED + "GRAND TOTAL:,2,2\n",
    TIMED + "Summe,Summe,2\n",
    TIMED.replace("\n1", "\nCount,2,\n1"),
    UNTIMED + "Gesamt,2\n",
    UNTIMED + "2,rows\n",
    UNTIMED + 'Total (2 rows),"1,234"\n',
    UNTIMED + "Number of rows,2\n",
    UNTIMED + "Итого,2\n",
    UNTIMED.replace(",", " ") + "(2 rows)\n",
    "id,src,dst\n1,1,2\n2,2,3\nTotal,3,5\n",
]


def relation(path, text, **keys):
    return state(path, time="time" if "time" in text else False, **keys)


@pytest.mark.parametrize("text", on_each_engine(SUMMED, every=8))
def test_summary_lines_are_bad_rows(text, spark, tmp_path):
    log = relation(write(tmp_path, text), text, bad_rows="skip")
    found = read_sources(tmp_path, spark, log=log)
    assert (found.pairs(), found.statuses()[BAD]) == ([("1", "2"), ("2", "3")], 1)


NUMBERED = "src,dst,time\n" + "".join(f"{row},{row + 1},{day(row)}\n" for row in range(12))
NAMED = "src,dst\n" + "".join(f"u{row},u{row + 1}\n" for row in range(12))


@pytest.mark.parametrize(
    ("text", "bad"),
    [
        (NUMBERED + "Number of trades,12,\n", 1),
        (NAMED + "N,12\n", 1),
        (NUMBERED + "Ann,11,\n", 0),
        (NUMBERED + f"Ann,12,{day(0)}\n", 0),
        (NAMED.replace(",u", ",") + "Ann,12\n", 0),
    ],
)
def test_any_label_may_stand_before_the_count_of_the_rows(text, bad, spark, tmp_path):
    log = relation(write(tmp_path, text), text, bad_rows="skip")
    assert read_sources(tmp_path, spark, log=log).statuses()[BAD] == bad


@pytest.mark.each_engine
@pytest.mark.parametrize("first", [[], ["id"]])
def test_in_a_workbook(first, spark, tmp_path):
    rows = [[1, 2, 3], [2, 3, 4], ["Total", 5, 7]]
    frame = pd.DataFrame(rows).iloc[:, : 2 + len(first)].set_axis([*first, "src", "dst"], axis=1)
    frame.to_excel(tmp_path / "log.xlsx", index=False)
    with pytest.raises(CoevoError, match=r"(?s)1 of 3 rows.*summary line.*'Total"):
        read_sources(tmp_path, spark, log=state(tmp_path / "log.xlsx", time=False))


def test_a_summary_line_beside_a_node_of_its_name(spark, tmp_path):
    text = f"src,dst,time\nTotal,Shell,{day(0)}\nShell Total,1,\nTotal,1,{day(0)}\n"
    found = read_sources(
        tmp_path, spark, log=relation(write(tmp_path, text), text, bad_rows="skip")
    )
    assert (found.pairs(), found.statuses()[BAD]) == ([("Total", "Shell")], 2)


def test_in_groups(spark, tmp_path):
    log, members = relation(write(tmp_path, UNTIMED), UNTIMED), "group,node\nTotal,1\nx,2\n"
    with pytest.raises(CoevoError, match="summary line"):
        top = {"groups": {"clans": {"path": write(tmp_path, members)}}}
        read_sources(tmp_path, spark, top=top, log=log)
    top = {"groups": {"clans": {"path": write(tmp_path, members + "Total,3\n")}}}
    assert read_sources(tmp_path, spark, top=top, log=log).statuses("clans") == {LINK: 3}


@pytest.mark.parametrize(
    "text",
    [
        TIMED + f"Total,2,{day(1)}\n",
        TIMED + "Total,Shell,\n",
        TIMED + f"Total,2,\n3,Total,{day(1)}\n",
        UNTIMED + "Total,2\nTotal,3\n",
        UNTIMED + "Total,2\n3,Total\n",
        UNTIMED + "Total War,2\nsum41,3\n",
        "src,dst,time\n1,2,1136171045\nTotal,2,1136171045\n",
        "kind,src,dst\nsum,1,2\nsum,2,3\n",
    ],
)
def test_nodes_with_such_names_are_nodes(text, spark, tmp_path):
    found = read_sources(tmp_path, spark, log=relation(write(tmp_path, text), text))
    assert found.statuses() == {LINK: text.count("\n") - 1}
