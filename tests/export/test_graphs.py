from itertools import combinations

import networkx as nx
import pandas as pd
import pytest

from coevo_spark import CoevoError
from coevo_spark.export.graphs import export_graph
from tests.logs import activity, day, run, state
from tests.tables import rows

LEFT, RIGHT = ["<a&>", "007", "é\nb", "hinge"], ["hinge", "x", "y"]
EDGES = [*combinations(LEFT, 2), *combinations(RIGHT, 2), ("y", "loose")]


@pytest.fixture(scope="module")
def result(spark, tmp_path_factory):
    both_ways = [(*pair[::way], day(way + 1)) for pair in EDGES for way in (1, -1)]
    ties = [("x", "y", day(0), None), ("x", "bell\a", day(0), None), ("y", "007", day(0), day(1))]
    frames = {
        "trade": pd.DataFrame([*both_ways, ("x", "once", day(1))], columns=["src", "dst", "time"]),
        "trust": pd.DataFrame(ties, columns=["src", "dst", "time", "until"]),
        "teams": pd.DataFrame({"group": "R&D", "node": ["x", "y", "once"]}),
    }
    relations = {"trade": activity(min_links=2), "trust": state(until="until", detect=False)}
    return run(tmp_path_factory.mktemp("graphs"), spark, relations, frames, groups={"teams": {}})


@pytest.mark.each_engine
def test_the_table_holds_the_strong_and_live_pairs(result):
    assert [tuple(row.values()) for row in rows(result, "detection_graphs")] == [
        *sorted(("trade", *sorted(pair)) for pair in EDGES),
        *[("trust", "bell\a", "x"), ("trust", "x", "y")],
    ]


def test_nodes_carry_their_communities(result):
    graph = result.to_networkx("trade")
    assert set(map(frozenset, graph.edges)) == set(map(frozenset, EDGES))
    assert graph.nodes["hinge"] == {"trade_cnm": 0, "trade_cpm": 0, "trade_cpm_all": "0;1"}
    assert graph.nodes["loose"] == {"trade_cnm": 1}
    assert graph.nodes["x"] == {
        **{"trade_cnm": 1, "trade_cpm": 1, "trade_cpm_all": "1"},
        **{"teams_given": 0, "teams_given_label": "R&D"},
    }


@pytest.mark.parametrize(("ending", "read"), [("gexf", nx.read_gexf), ("graphml", nx.read_graphml)])
def test_a_file_gives_the_same_graph(result, ending, read, tmp_path):
    export_graph(result.stored, "trade", tmp_path / f"trade.{ending}")
    found, graph = read(tmp_path / f"trade.{ending}"), result.to_networkx("trade")
    assert not found.is_directed()
    assert set(map(frozenset, found.edges)) == set(map(frozenset, EDGES))
    for node, attributes in found.nodes(data=True):
        assert attributes.pop("label", node) == node and attributes == graph.nodes[node]


def test_an_id_that_xml_cannot_hold_is_refused(result, tmp_path):
    with pytest.raises(CoevoError, match=r"control characters in 'bell\\x07'"):
        export_graph(result.stored, "trust", tmp_path / "trust.gexf")
    assert not list(tmp_path.iterdir())
    assert "bell\a" in result.to_networkx("trust")


def test_an_unknown_relation_and_an_old_folder_are_explained(result, old):
    with pytest.raises(CoevoError, match="It has 'trade', 'trust'"):
        result.to_networkx("teams")
    with pytest.raises(CoevoError, match=r"0\.1\.1 wrote .* --resume"):
        old.to_networkx("trade")


def test_dated_sets_give_their_stays_and_their_last_step(spark, tmp_path):
    old, new = ["a", "b", "c", "d"], ["x", "y", "z"]
    weeks = [(old, new), (old, new), (old[:3], [*new, "d"])]
    trade = [
        (*pair, day(7 * week))
        for week, teams in enumerate(weeks)
        for team in teams
        for pair in combinations(team, 2)
    ]
    rosters = [("Old", node, day(0), day(8) if node == "a" else None) for node in old]
    rosters += [("New", node, day(0), None) for node in [*new, "b"]]
    frames = {
        "trade": pd.DataFrame(trade, columns=["src", "dst", "time"]),
        "guilds": pd.DataFrame(rosters, columns=["group", "node", "time", "until"]),
    }
    keys = {"groups": {"guilds": {"time": "time", "until": "until"}}, "tracking": {"every": 1}}
    relations = {"trade": activity(min_links=1)}
    result = run(tmp_path, spark, relations, frames, end=day(21, 0), **keys)
    nodes = result.to_networkx("trade").nodes
    assert (nodes["d"]["trade_tracked"], nodes["d"]["trade_tracked_stays"]) == (1, "0:0-2;1:2-3")
    assert nodes["a"]["guilds_given_stays"] == "0:0-1" and "guilds_given" not in nodes["a"]
    assert (nodes["b"]["guilds_given_all"], nodes["x"]["guilds_given_label"]) == ("0;1", "New")

    result.export("members", tmp_path / "members.parquet")
    stays = pd.read_parquet(tmp_path / "members.parquet").query("node == 'd' and since == 2")
    [stay] = stays.itertuples()
    assert (stay.since_date.isoformat(), stay.until_date.isoformat()) == (day(14, 0), day(21, 0))
    result.export("flows", tmp_path / "flows.parquet")
    flows = pd.read_parquet(tmp_path / "flows.parquet").query("basis == 'guilds'")
    assert list(flows[flows.target.isna()].source_label) == ["Old"]
    assert "followed the groups in guilds" in str(result.methods())
    assert "anew in trade in steps of 7 days, by the Leiden" in str(result.methods())
