from decimal import Decimal
from pathlib import Path

import pytest

from coevo_spark import CoevoError, Study
from coevo_spark.study import Source
from coevo_spark.study.section import Section
from tests.logs import write

MINIMAL = '[relations.trust]\nkind = "state"\npath = "logs/trust.csv"\n'


def test_defaults_and_relative_paths(tmp_path):
    text = MINIMAL + '[relations."in game"]\nkind = "activity"\npath = "/data/t.csv"\n'
    study = Study.from_toml(write(tmp_path, text.encode("utf-8-sig"), "study.toml"))
    trust, trade = study.relations.values()
    assert (trust.path, trade.path) == (str(tmp_path / "logs/trust.csv"), "/data/t.csv")
    assert (trust.min_links, trade.min_links) == (1, 5)
    assert (study.period, study.communities.size_groups) == ("7d", [3, 4, 10])


def test_thresholds_are_exact_decimals():
    study = Study(relations={"a": {"kind": "state"}}, events={"thresholds": [2, 0.1, 2.0]})
    assert study.events.thresholds == [Decimal("0.1"), Decimal(2)]


def test_all_mistakes_are_reported_together(tmp_path):
    text = """
        period = "1 week"
        timezone = "Europe/Berlim"
        start = 2006-02-01
        end = 2006-01-01
        k = 4
        [relations.trust]
        kind = "state"
        pth = "trust.csv"
        weight = "amount"
        until = "ended"
        action = "what"
        time_format = "%Y-%m-%d"
        [relations.trade]
        kind = "activity"
        time = false
        grant = ["join"]
        min_links = 0
        period = "1d"
        [relations.chat]
        path = "chat.csv"
        table = "chat"
        [communities]
        methods = ["louvain"]
        size_groups = [1]
    """
    with pytest.raises(CoevoError) as refusal:
        Study.from_toml(write(tmp_path, text, "study.toml"))
    lines = dict(line.strip().split(": ", 1) for line in str(refusal.value).splitlines()[1:])
    expected = {
        "period": '"7d"',
        "timezone": "Europe/Berlin",
        "end": "later than start",
        "k": "[communities]",
        "relations.trust.pth": 'did you mean "path"',
        "relations.trust.weight": "activity",
        "relations.trust.action": "not both",
        "relations.trust.time_format": "d/M/yyyy",
        "relations.trade.time": "only a state",
        "relations.trade.grant": "needs action",
        "relations.trade.min_links": "1",
        "relations.trade.period": "top of the file",
        "relations.chat.kind": "is needed",
        "relations.chat.table": "not both",
        "communities.methods": "'cnm' or 'cpm'",
        "communities.size_groups": "2",
    }
    assert lines.keys() == expected.keys()
    assert [key for key, words in expected.items() if words not in lines[key]] == []


@pytest.mark.parametrize("text, cause", [("period = 7d", "line 1"), ("", "relations: is needed")])
def test_files_that_are_no_study(text, cause, tmp_path):
    with pytest.raises(CoevoError, match=cause):
        Study.from_toml(write(tmp_path, text, "study.toml"))


def test_too_many_relations_are_refused():
    with pytest.raises(CoevoError, match="at most 30"):
        Study(relations={f"r{at}": {"kind": "state"} for at in range(31)})


def test_a_relation_cannot_take_the_name_of_a_detection_graph():
    with pytest.raises(CoevoError, match="'trade:reduced' names another relation's"):
        Study(relations={name: {"kind": "activity"} for name in ("trade", "trade:reduced")})


def test_every_key_is_described_and_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/study.md").read_text()
    for section in Section.__subclasses__() + Source.__subclasses__():
        for key, field in section.model_fields.items():
            assert field.description, key
            assert f"`{key}`" in manual or f"[{key}" in manual, key
