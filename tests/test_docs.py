"""The examples in docs/development.md work, the API page is whole, and links lead somewhere."""

import inspect
import re
import shutil
from pathlib import Path

import pytest

import coevo_spark
from coevo_spark.report.figure import Figure
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World
from tests.commands import coevo, environment
from tests.logs import cliques, write

ROOT = Path(__file__).parents[1]


def append(file, text):
    file.write_text(file.read_text() + text)


def test_a_table_with_its_figure_and_a_method_take_the_files_that_the_manual_says(tmp_path):
    package = shutil.copytree(ROOT / "coevo_spark", tmp_path / "coevo_spark")
    manual = (ROOT / "docs/development.md").read_text()
    for name, code in re.findall(r"<!-- file: (.+?) -->\n```python\n(.+?)```", manual, re.DOTALL):
        (tmp_path / name).write_text(code)
    stages = package / "pipeline/stages.py"
    listed = "from coevo_spark.analyses.senders import senders\nSTAGES = [senders, "
    stages.write_text(stages.read_text().replace("STAGES = [", listed))
    registered = "from coevo_spark.communities.methods.stars import Stars\nMETHODS['stars'] = Stars"
    append(package / "communities/methods/__init__.py", registered)
    write(tmp_path, cliques(2), "trade.csv")
    study = '[relations.trade]\nkind="activity"\npath="trade.csv"\nmin_links=1\n'
    write(tmp_path, study + '[communities]\nmethods=["stars"]', "study.toml")

    shown = coevo("run", "study.toml", "--out", "out", cwd=tmp_path, env=environment(PYTHONPATH=""))
    assert "Stars" in shown
    result = coevo_spark.load(tmp_path / "out")
    assert list(result.to_pandas("senders").senders) == [4] * 4
    assert list(result.to_pandas("sets").communities) == [2]
    assert "How many people send a link" in (tmp_path / "out/report.html").read_text()


PUBLIC = [*(getattr(coevo_spark, name) for name in coevo_spark.__all__), write_world, World]


@pytest.mark.parametrize("public", [*PUBLIC, Figure], ids=lambda public: public.__name__)
def test_public_names_have_an_example_and_are_listed(public):
    assert ">>> " in public.__doc__
    if inspect.isfunction(public):
        assert "Returns" in public.__doc__
        assert all(name in public.__doc__ for name in inspect.signature(public).parameters)
    assert public is Figure or public.__name__ in (ROOT / "docs/api.md").read_text()


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ]
