"""Logs as other programs export them, and the advice that a refusal gives."""

import pytest

from coevo_spark import CoevoError
from coevo_spark.model.spells import spells
from coevo_spark.reading import decoding
from tests.logs import activity, day, read, state, write
from tests.reading.kept import csv_text, kept


def live_pairs(folder, spark, relation, period):
    with kept(folder, spark, relations={"log": relation}, period=period) as (rows, facts):
        periods = facts.timeline.periods
        found = spells(rows.of(0), facts.rows.relations[0], periods).collect()
    return [sum(row.since <= index < row.until for row in found) for index in range(len(periods))]


def test_spells_with_open_ends_as_r_writes_them(tmp_path, spark):
    ends = [3, "Inf", 5, "Inf", 7, "Inf"]
    path = write(tmp_path, csv_text("time,end,src,dst", [(n, ends[n], n, 9) for n in range(6)]))
    relation = state(path, until="end", time_format="elapsed_w")
    assert live_pairs(tmp_path, spark, relation, "1w") == [1, 2, 3, 3, 4, 4]


def test_starts_and_ends_in_three_columns_each(tmp_path, spark):
    rows = [(1, 2, 4, 4, 1953, "", "", ""), (1, 3, 14, 5, 1953, 1, 7, 1953)]
    rows += [(2, 3, 9, 8, 1953, "", "", "")]
    path = write(tmp_path, csv_text("src,dst,d,m,y,d2,m2,y2", rows))
    relation = state(path, time=["y", "m", "d"], until=["y2", "m2", "d2"])
    assert live_pairs(tmp_path, spark, relation, "1mo") == [1, 2, 2, 1, 2]


def test_one_log_for_all_relations_is_decoded_once(tmp_path, spark, monkeypatch):
    rows = [
        ("a", "b", day(0), "trade", 2.5, ""),
        ("b", "c", day(1), "trade", 4, ""),
        ("a", "c", day(0), "trust", "", day(1, 3)),
        ("c", "a", day(1), "gift", 1, ""),
        ("c", "b", day(1), "login", "", ""),
    ]
    path = write(tmp_path, csv_text("from,to,at,type,amount,end", rows))
    calls, decode = [], decoding.decoded
    monkeypatch.setattr(decoding, "decoded", lambda *given: calls.append(1) or decode(*given))
    defaults = {"path": path, "src": "from", "dst": "to", "time": "at", "weight": "amount"}
    relations = {
        "trade": {"kind": "activity", "where": "type = 'trade'"},
        "trust": {"kind": "state", "where": "`to` = 'c' AND type = 'trust'", "until": "end"},
        "ended": {"kind": "state", "where": "type = 'trust'", "time": "end"},
        "gift": {"kind": "activity", "where": "amount < 2", "weight": False},
    }
    with kept(tmp_path, spark, defaults=defaults, relations=relations) as (found, facts):
        trade, trust, ended, gift = (found.of(index).collect() for index in range(4))
    assert len(calls) == 1
    assert sorted(row.links for row in trade) == [2.5, 4] and len(gift) == 1
    assert [row.until for row in trust] == [row.time for row in ended] != []
    assert [(shared.read, shared.unused) for shared in facts.shared_sources] == [(5, 1)]


@pytest.mark.parametrize(
    ("times", "advice"),
    [
        ([day(0)] * 60 + ["5 Smarch"] * 30, "skipping them would lose data"),
        (["13/01/2006", "01/14/2006", "02/03/2006"], "Export it again in one order"),
        ([1136171045, 1136171045000] * 9, "Bring them to one unit"),
    ],
)
def test_no_key_is_advised_that_would_lose_good_rows(times, advice, tmp_path, spark):
    with pytest.raises(CoevoError, match=advice) as error:
        read(tmp_path, spark, activity(write(tmp_path, [("a", "b", time) for time in times])))
    assert "bad_rows" not in str(error.value)
