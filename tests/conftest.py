"""A process holds one kind of session, so each engine gets a pytest run of its own."""

import os
import sys

import pytest
from hypothesis import settings

from coevo_spark.engine import apache, embedded

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# The tests' JVMs are short-lived, and the optimising compiler would take one of the cores.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m")


def pytest_addoption(parser):
    parser.addoption("--engine", choices=("sail", "spark", "deployment"), default="sail")


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        marks = {mark.name for mark in item.iter_markers()}
        return {
            "sail": not marks & {"spark_only", "deployment"},
            "spark": bool(marks & {"each_engine", "spark_only"}),
            "deployment": "deployment" in marks,
        }[config.getoption("--engine")]

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI has all that the tests need, so a skip there would hide a test that never runs."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"Skipped under CI=true: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def spark(request):
    if request.config.getoption("--engine") != "spark":
        yield embedded.session()
        return
    os.environ["PYSPARK_PYTHON"] = sys.executable
    session = apache.on_master("local[2]", with_graphframes=True)
    # Neither the session's zone nor ANSI mode may matter. Tiny data is not worth compiling for.
    session.conf.set("spark.sql.session.timeZone", "Asia/Kathmandu")
    session.conf.set("spark.sql.codegen.wholeStage", "false")
    yield session
    apache.stop()
