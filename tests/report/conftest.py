import shutil

import pytest

import coevo_spark as coevo
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import DEMO
from tests.report import worlds


@pytest.fixture(scope="session")
def demo(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return coevo.run(write_world(DEMO, folder / "input"), folder / "run", spark=spark)


@pytest.fixture(scope="session")
def hostile(spark, tmp_path_factory):
    return worlds.hostile(tmp_path_factory.mktemp("hostile"), spark)


@pytest.fixture(scope="session")
def short(spark, tmp_path_factory):
    return worlds.short(tmp_path_factory.mktemp("short"), spark)


@pytest.fixture(scope="session")
def bare(spark, tmp_path_factory):
    return worlds.bare(tmp_path_factory.mktemp("bare"), spark)


@pytest.fixture
def copy_of(tmp_path):
    return lambda result: shutil.copytree(result.folder.path, tmp_path / "copy")


@pytest.fixture(scope="session")
def patchy(spark, tmp_path_factory):
    return worlds.patchy(tmp_path_factory.mktemp("patchy"), spark)


@pytest.fixture(scope="session")
def wordy(spark, tmp_path_factory):
    return worlds.wordy(tmp_path_factory.mktemp("wordy"), spark)
