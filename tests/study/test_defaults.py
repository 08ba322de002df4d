"""`[defaults]`, and the keys that groups share with states."""

import pytest

from coevo_spark import CoevoError, Study


def test_defaults_hold_where_they_fit(tmp_path):
    (tmp_path / "study.toml").write_text(
        """
        [defaults]
        path = "log.csv"
        src = "from"
        weight = "amount"
        until = "to"
        until_inclusive = true
        [relations]
        trade = { kind = "activity" }
        chat = { kind = "activity", weight = false, src = "author", table = "chat" }
        trust = { kind = "state" }
        friends = { kind = "state", snapshots = true }
        [attributes]
        path = "people.csv"
        columns = { level = "number" }
        """
    )
    study = Study.from_toml(tmp_path / "study.toml")
    log = str(tmp_path / "log.csv")
    assert [
        (keys.path, keys.src, keys.weight, keys.until, keys.until_inclusive)
        for keys in study.relations.values()
    ] == [
        (log, "from", "amount", None, None),
        (None, "author", None, None, None),
        (log, "from", None, "to", True),
        (log, "from", None, None, None),
    ]
    assert study.attributes.path == str(tmp_path / "people.csv")
    assert Study(**study.model_dump(mode="json")) == study


def test_relations_name_their_tables_in_one_database():
    defaults = {"path": "game.db", "kind": "activity"}
    trade = Study(defaults=defaults, relations={"trade": {"table": "trades"}}).relations["trade"]
    assert (trade.path, trade.table) == ("game.db", "trades")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"defaults": {"paht": "x"}}, 'defaults: paht: unknown key; did you mean "path"'),
        ({"groups": {"g": {"until": "left"}}}, "groups.g.until: needs time"),
        ({"groups": {"g": {"time": "t", "until": "u", "snapshots": True}}}, "either until or snap"),
        ({"relations": {"r": {"kind": "activity", "snapshots": True}}}, "only for kind"),
        ({"relations": {"r": {"kind": "state", "time": False, "snapshots": True}}}, "needs time"),
        ({"attributes": {"columns": ["a", "b"]}}, "in the key header"),
        ({"attributes": {"columns": {"a": "number"}, "nod": "x"}}, 'did you mean "node"'),
    ],
)
def test_mistakes(keys, message):
    with pytest.raises(CoevoError, match=message):
        Study(**{"relations": {"r": {"kind": "state"}}} | keys)
