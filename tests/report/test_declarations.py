"""Figures and answers are found by their files, and follow the tables that a folder has."""

import json
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import coevo_spark
from coevo_spark.communities.methods import METHODS
from coevo_spark.errors import CoevoError
from coevo_spark.report import page, words
from coevo_spark.report.answers import answers
from coevo_spark.report.data import ReportData
from coevo_spark.report.figures import all_figures, figure_names, figures_of
from coevo_spark.report.plot import plot
from coevo_spark.report.selection import Selection
from coevo_spark.report.summary import summarise
from tests import commands

NEW_FIGURE = """
from coevo_spark.report.charts import amount, hover, over_time
from coevo_spark.report.declarations import declare
from coevo_spark.report.figure_spec import FigureSpec

@declare("A new section", place=150, tables=["periods", "network"])
def active_nodes(data):
    points = data.curves("network", ["relation"], ["active_nodes"])
    chart = over_time(data, amount("active_nodes"), hover("active_nodes:,"))
    rows = [point | {"panel": ""} for point in points]
    return FigureSpec("Active nodes", "Nodes with a link.", ["relation"], chart, rows, "None.")
"""


def with_tables(run, names):
    tables = {name: run.info["tables"][name] for name in names}
    folders = {name: run.folders[name] for name in names}
    return replace(run, info=run.info | {"tables": tables}, folders=folders)


def whole(run):
    return ReportData(run, Selection.whole(run))


def test_one_new_file_adds_a_figure_also_to_a_zipped_install(short, copy_of, tmp_path):
    folder, package = copy_of(short), Path(coevo_spark.__file__).parent
    archive = shutil.make_archive(tmp_path / "install", "zip", package.parent, package.name)
    with zipfile.ZipFile(archive, "a") as install:
        install.writestr("coevo_spark/report/figures/active_nodes.py", NEW_FIGURE)
    command = [sys.executable, "-P", "-m", "coevo_spark"]
    commands.coevo("report", folder, command=command, env=commands.environment(PYTHONPATH=archive))
    text = (folder / "report.html").read_text()
    marks = ['id="network"', "<h2>A new section", 'id="active_nodes"', "<h2>Inside the communities"]
    assert sorted(marks, key=text.index) == marks
    assert '"title":"Relation"' in text


@pytest.mark.parametrize("name", all_figures())
def test_a_figure_needs_only_the_tables_that_it_declares(demo, name):
    assert len(plot(with_tables(demo.stored, all_figures()[name].tables), name, False, {}).data)


def test_the_report_does_without_any_one_table(short):
    questions = set()
    for absent in short.tables:
        run = with_tables(short.stored, set(short.tables) - {absent})
        data = whole(run)
        assert all(figure.build(data).title for figure in figures_of(run))
        questions.add(tuple(answers(data)))
        assert "Rows" in summarise(run, short.folder)
    assert len(questions) > 1


def test_what_a_folder_lacks_is_left_out(demo):
    run = with_tables(demo.stored, set(demo.tables) - {"lead_lag", "tie_profile"})
    assert set(demo.plots) - set(figure_names(run)) == {"lag_profile", "tie_profile"}
    text = page.render(run)
    assert 'id="precedence"' in text and "What went in?" in text
    assert 'id="tie_profile"' not in text and "Does one relation lead another?" not in text
    with pytest.raises(CoevoError, match="the run did not write the table lead_lag"):
        plot(run, "lag_profile", False, {})


def test_a_column_that_a_folder_lacks_is_null(demo):
    info = json.loads(json.dumps(demo.info))
    info["tables"]["trends"] = info["tables"]["trends"].replace(", ratio_mean double", "")
    run = replace(demo.stored, info=info)
    assert plot(run, "ratio", False, {"measure": "ratio_mean"}).data.value.isna().all()
    assert plot(run, "ratio", False, {"measure": "ratio_sum"}).data.value.notna().any()


def test_an_unknown_method_is_drawn_under_its_stored_name(demo, monkeypatch):
    monkeypatch.setattr(words, "METHODS", {"cpm": METHODS["cpm"]})
    figure = demo.plot("connectivity")
    assert list(figure.data.panel.unique()) == ["CPM", "cnm"]
    assert "trust (cnm)" in demo._repr_html_() and "trust, cnm" in repr(demo)
