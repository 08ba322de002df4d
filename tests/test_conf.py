"""The files in conf/."""

import re
import tomllib
from importlib.metadata import entry_points, requires
from pathlib import Path

import pytest
import yaml

import coevo_spark as coevo
from coevo_spark.cli.arguments import parser
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World
from coevo_spark.study import Relation

ROOT = Path(__file__).parents[1]


def test_the_example_runs_and_shows_every_key(spark, tmp_path):
    text = (ROOT / "conf/example.toml").read_text()
    assert set(Relation.model_fields) <= set(re.findall(r"^(?:# )?(\w+) =", text, re.MULTILINE))
    write_world(World(scale=0.01), tmp_path / "out/world")
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/example.toml").write_text(text)
    result = coevo.run(tmp_path / "conf/example.toml", tmp_path / "results", spark, report=False)
    assert result.sets.where("communities > 0").count() == 6


def test_the_distributed_example_is_a_study():
    assert (
        coevo.Study.from_toml(ROOT / "conf/distributed.toml").communities.strategy == "distributed"
    )


def test_the_databricks_job_is_valid_and_calls_our_command():
    from databricks.bundles.jobs import Job

    bundle = yaml.safe_load((ROOT / "conf/databricks.yml").read_text())
    settings = bundle["resources"]["jobs"]["coevo_study"]
    with pytest.raises(ValueError, match="no_such_key"):
        Job.from_dict(settings | {"no_such_key": 1})
    job = Job.from_dict(settings)
    assert job.tasks[0].environment_key == job.environments[0].environment_key

    task = settings["tasks"][0]["python_wheel_task"]
    assert entry_points(name=task["entry_point"])[task["entry_point"]].module.startswith(
        task["package_name"]
    )
    options = parser().parse_args(task["parameters"])
    used = {f"${{var.{name}}}" for name in bundle["variables"]}
    assert {options.study, options.out, options.publish} == used


def test_the_bare_package_needs_no_pyspark_and_caps_versions_only_for_some_platforms():
    bare = [line for line in requires("coevo-spark") if "extra ==" not in line]
    assert not [line for line in bare if "pyspark" in line]
    assert not [line for line in bare if ";" not in line and ("<" in line or "==" in line)]


def test_every_lower_bound_is_among_the_versions_that_are_tested():
    root = Path(__file__).parents[1]
    wanted = tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = "".join((root / f"tests/{name}.txt").read_text() for name in ("lowest", "spark35"))
    for name, lowest in (line.split(">=") for line in wanted if ">=" in line):
        assert re.search(rf"^{name}=={re.escape(lowest)}\b", pins, re.MULTILINE), name
