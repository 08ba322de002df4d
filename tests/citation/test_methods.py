import re

import pytest

import coevo_spark as coevo
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World
from tests.logs import activity, cliques, run, write


def cited(methods):
    """The first authors, which the text and the list must agree on."""
    in_text = set(
        re.findall(r"\((\w+)(?: et al\.| & \w+)?, (\d{4})\)", " ".join(methods.paragraphs))
    )
    listed = {re.match(r"(\w+).*?\((\d{4})\)", line).groups() for line in methods.references}
    assert in_text == listed
    return {author for author, _ in listed}


@pytest.fixture(scope="module")
def full(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("methods")
    keys = coevo.Study.from_toml(write_world(World(scale=0.01), folder)).model_dump()
    keys["communities"] |= {"methods": ["cpm", "leiden"], "k": 3, "size_groups": [4]}
    keys |= {"seed": 7, "lead_lag": {"max_lag": 3, "alpha": 0.01}}
    return coevo.run(coevo.Study(**keys), folder / "out", spark, report=False)


def test_it_gives_the_runs_own_settings_and_counts(full):
    text, sets = str(full.methods()), full.to_pandas("sets").set_index(["basis", "method"])
    for phrase in (
        f"trade (directed events, {full.info['rows']['trade']['kept']:,} rows)",
        "37 periods of 7 days",
        "at least 5 links (trade)",
        "fewer than 4 members",
        f"{sets.resolution['trust', 'leiden']:g} for trust",
        "seed was 7",
        "lags of up to 3 periods",
        "α = 0.01",
        "the same two people",
    ):
        assert phrase in text
    assert cited(full.methods()) >= {"Palla", "Traag", "Newman", "Singhal", "Holm"}
    assert "Clauset" not in text


def test_it_claims_nothing_that_the_run_did_not_do(spark, tmp_path):
    log = write(tmp_path, [*cliques(2), ("a", "a", "2006-01-03T12:00:00")])
    keys = {"communities": {"methods": ["leiden"], "resolution": 2}}
    methods = run(tmp_path, spark, {"<b>\n": activity(log, min_links=1)}, **keys).methods()
    assert cited(methods) == {"Traag", "Singhal"}
    text = str(methods)
    assert "at resolution 2" in text and "1 link of a person to themselves" in text
    assert not re.search(
        "comes first| ties|logit|through time|given",
        " ".join(methods.paragraphs),
    )
    assert "&lt;b&gt;\\n" in methods._repr_html_() and "<b>" not in methods._repr_html_()


def test_with_no_communities_it_cites_no_method(spark, tmp_path):
    relations = {"trade": activity(write(tmp_path, cliques(2)), detect=False)}
    text = str(run(tmp_path, spark, relations).methods())
    assert "ommunit" not in text and "References" not in text
