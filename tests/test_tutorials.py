"""The tutorials' commands and code run as they are printed."""

import gzip
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import coevo_spark
from tests.commands import coevo, environment

ROOT = Path(__file__).parents[1]
MATHOVERFLOW = ROOT.resolve().parent / "shared/data/mathoverflow"
_BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.+?)```", re.DOTALL)


def follow(page, folder, download=None):
    """Gives all that was printed. `download` puts a file of the given name in place."""
    options, shown = {"cwd": folder, "env": environment(PYTHONPATH=str(ROOT))}, []
    for file, language, text in _BLOCK.findall((ROOT / page).read_text()):
        if file:
            (folder / file).write_text(text)
        elif language == "python":
            shown.append(coevo(command=[sys.executable, "-c", text], **options))
        elif language == "sh":
            for program, *arguments in (shlex.split(line, True) for line in text.splitlines()):
                if program == "curl":
                    download(folder / arguments[-1].rpartition("/")[2])
                else:
                    assert program == "coevo"
                    shown.append(coevo(*arguments, **options))
    return "\n".join(shown)


def assert_quotes(page, shown):
    """The page's quoted output was printed, however its lines are broken."""
    text, printed = (ROOT / page).read_text(), " ".join(shown.split())
    quotes = [block for _, language, block in _BLOCK.findall(text) if language == "text"]
    quotes += re.findall("(?m)^> (.+)", text)
    assert quotes
    for quote in quotes:
        assert " ".join(quote.split()) in printed


def stand_in(file):
    """In MathOverflow's form. Each answer gets a comment from the asker, minutes later."""
    rng = np.random.default_rng(0)
    src, time = rng.integers(200, size=3000), 1_300_000_000 + rng.integers(3 * 10**7, size=3000)
    dst = src // 5 * 5 + rng.integers(5, size=3000)
    rows = {
        "a2q": (src, dst, time),
        "c2a": (dst, src, time + rng.integers(60, 1800, size=3000)),
        "c2q": (src, dst, rng.permutation(time)),
    }[file.name.removeprefix("sx-mathoverflow-").removesuffix(".txt.gz")]
    with gzip.open(file, "wt") as lines:
        np.savetxt(lines, np.column_stack(rows), "%d")


def test_the_tutorial_leads_to_a_figure_and_a_methods_section(tmp_path):
    shown = follow("docs/tutorial.md", tmp_path, stand_in)
    assert re.search(r"answers +answer_comments +answers", shown) and "Traag" in shown
    assert "answer_comments" in (tmp_path / "order.svg").read_text()
    assert (tmp_path / "members.xlsx").exists() and (tmp_path / "answers.gexf").exists()


@pytest.mark.slow
@pytest.mark.skipif(not MATHOVERFLOW.is_dir(), reason="MathOverflow's logs are absent")
def test_the_tutorials_figures_are_those_of_the_real_logs(tmp_path):
    page = "docs/tutorial.md"
    shown = follow(page, tmp_path, lambda file: shutil.copy(MATHOVERFLOW / file.name, file))
    assert_quotes(page, shown)
    result, text = coevo_spark.load(tmp_path / "results"), (ROOT / page).read_text()
    for lead in result.to_pandas("pair_lead").query("b == 'answer_comments'").itertuples():
        assert f"{lead.steps:,}" in text and f"{lead.a_first:.1%}" in text
    [own] = result.to_pandas("cohesion").query("basis == relation == 'answers'").itertuples()
    assert f"Only {own.inside:.1%} do, against {own.expected:.1%}" in text
    assert result.to_pandas("lead_lag").leader.isna().all()


def test_the_tutorial_for_game_analysts_finds_splits_and_leavers(tmp_path):
    page = "docs/tutorial-games.md"
    assert_quotes(page, follow(page, tmp_path))
    result, text = coevo_spark.load(tmp_path / "results"), (ROOT / page).read_text()
    splits = pd.read_excel(tmp_path / "clans.xlsx").query("origin == 'split' and basis == 'clans'")
    assert f"rosters show {len(splits)} splits" in text
    assert splits.predecessor_label.str.startswith("clan ").all()
    changes = result.to_pandas("change_summary").set_index(["basis", "change"]).loc["chat", "split"]
    assert f"show {changes['count']:.0f} splits" in text and f"give {changes.noise:.0f}." in text
    [sent] = result.to_pandas("predictors").query("of == 'clans' and term == 'sent'").high
    assert sent < 0
    risks = pd.read_excel(tmp_path / "risks.xlsx").query("outcome == 'leave'")
    assert len(risks) > 1000 and risks.label.str.startswith("clan ").all()

    methods = str(result.methods())
    assert "who leaves a community of clans" in methods and "McFadden, D." in methods
    assert "sending nothing for 28 days" in methods and "steps of 28 days" in methods
    assert "a community of chat" not in methods
