"""What `coevo init` guesses from a file."""

import pytest

from coevo_spark import Study
from coevo_spark.cli.init import write_draft
from tests.logs import write

T = "2006-01-02 03:04:05"
GUESSES = {
    "activities.csv": (f"src,dst,time\na,b,{T}\n", "activity src dst time"),
    "no_header.csv": ("ann,bob\nbob,cy\n", "state column1 column2"),
    "out.konect": ("% sym unweighted\n1 2\n1 3\n", "state column1 column2"),
    "out.timed": ("% 1 2 2\n1 2  1\t1136171045\n", "activity column1 column2 column4"),
    "r.txt": (f'"from" "to" "at"\n"1" "a" "b" {T}\n', "activity from to at"),
    "valid.csv": (f"valid_from,valid_to,a,b\n{T},{T},1,2\n", "state a b valid_from valid_to"),
    "rails.csv": (
        f"trade_id,a,b,updated_at,created_at\n1,2,3,{T},{T}\n",
        "activity a b created_at",
    ),
    "nested.jsonl": ('{"tags": [1], "from": 1, "to": 2, "ts": 3}\n', "activity from to ts"),
}


@pytest.mark.parametrize("name", GUESSES)
def test_guesses(name, tmp_path):
    content, guess = GUESSES[name]
    write_draft([str(write(tmp_path, content, name))], tmp_path / "study.toml")
    (relation,) = Study.from_toml(tmp_path / "study.toml").relations.values()
    assert [relation.kind, *relation.column_keys().values()] == guess.split()
