import csv
import sys
from datetime import datetime, timedelta
from itertools import combinations

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from coevo_spark import CoevoError
from coevo_spark.export import batches, tables, workbook
from tests import commands
from tests.logs import START, activity, day, run, state

IDS = ["76561198000000001", "007", "-1005", "=1+1", "@x", "-2+3", "<r><t>&</t></r>", 'é "a",\nb']
LABEL = "=HYPERLINK(1)"


@pytest.fixture(scope="module")
def result(spark, tmp_path_factory):
    def links(times):
        rows = [(*pair, time) for pair in combinations(IDS, 2) for time in times]
        return pd.DataFrame(rows, columns=["src", "dst", "time"])

    frames = {
        "trade": links([day(0), day(8), day(16)]),
        "trust": links([day(-30)]),
        "teams": pd.DataFrame({"group": [LABEL] * 4 + ["2024-01"] * 3, "node": IDS[:7]}),
    }
    relations = {"trade": activity(min_links=1), "trust": state()}
    folder = tmp_path_factory.mktemp("export")
    return run(folder, spark, relations, frames, groups={"teams": {}}, end=day(21, 0))


def exported(result, name, file):
    result.export(name, file)
    if file.suffix == ".parquet":
        return pd.read_parquet(file)
    if file.suffix == ".csv":
        return pd.read_csv(file, dtype={"label": str, "node": str})
    return pd.read_excel(file, dtype=object)


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet"])
def test_dates_and_labels_are_filled_in(result, ending, tmp_path):
    found = exported(result, "series", tmp_path / f"new/series{ending}")
    stored = result.to_pandas("series")
    assert found.internal.sum() == stored.internal.sum() and len(found) == len(stored)
    for row in found.itertuples():
        start = START + timedelta(weeks=row.period)
        assert pd.Timestamp(row.period_start) == start
        assert pd.Timestamp(row.period_end) == start + timedelta(weeks=1)
        label = [LABEL, "2024-01"][row.community] if row.basis == "teams" else None
        assert pd.isna(row.label) if label is None else row.label.lstrip("'") == label


def test_a_workbook_keeps_text_as_text(result, tmp_path):
    result.export("members", tmp_path / "members.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "members.xlsx").active.iter_rows()
    cells = [row[[cell.value for cell in header].index("node")] for row in rows]
    assert {(cell.value, cell.data_type) for cell in cells} == {(node, "s") for node in IDS}


def test_what_a_cell_cannot_hold_as_a_number_or_date_becomes_text(tmp_path):
    values = {"long": [10**15 + 1], "endless": [float("inf")], "early": [datetime(1434, 1, 1)]}
    table = pa.table(values)
    workbook.write_xlsx(tmp_path / "a.xlsx", table.schema, [table])
    _, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert row == ("1000000000000001", "inf", "1434-01-01 00:00:00")
    table = pa.table({"line": ["x" * 40_000]})
    with pytest.raises(CoevoError, match="has 40,000"):
        workbook.write_xlsx(tmp_path / "b.xlsx", table.schema, [table])


def test_a_csv_file_starts_no_formula(result, tmp_path):
    result.export("members", tmp_path / "members.csv")
    with open(tmp_path / "members.csv", newline="", encoding="utf-8") as file:
        nodes = {row["node"] for row in csv.DictReader(file)}
    assert nodes == {*IDS[:3], "'=1+1", "'@x", "'-2+3", *IDS[6:]}


def test_a_large_table_comes_in_batches_with_the_same_rows(result, tmp_path, monkeypatch):
    whole = exported(result, "internal_links", tmp_path / "whole.parquet")
    assert whole.period_start.isna().equals(whole.period == -1) and whole.period.min() == -1
    monkeypatch.setattr(batches, "MOST_SORTED", 10)
    monkeypatch.setattr(batches, "BATCH_ROWS", 50)
    assert max(map(len, batches.TableBatches(result.stored, "internal_links"))) == 50
    parts = exported(result, "internal_links", tmp_path / "parts.parquet")
    assert parts.sort_values(list(parts), ignore_index=True).equals(whole)


def test_too_many_rows_for_excel_are_refused_before_any_is_read(result, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    monkeypatch.delattr(batches.TableBatches, "__iter__")
    with pytest.raises(CoevoError, match=r"has 3 rows.*\.csv or \.parquet"):
        result.export("periods", tmp_path / "periods.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_on_request_and_only_whole(result, tmp_path, monkeypatch):
    def fill_disk(file, *_):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    (file := tmp_path / "sets.csv").write_text("mine")
    with pytest.raises(CoevoError, match="--overwrite"):
        result.export("sets", file)
    with monkeypatch.context() as patch, pytest.raises(CoevoError, match="No space"):
        patch.setitem(tables._WRITERS, ".csv", fill_disk)
        result.export("sets", file, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    result.export("sets", file, overwrite=True)
    assert "communities" in file.read_text()


@pytest.mark.parametrize(
    ("name", "to", "message"),
    [
        ("member", "a.csv", "Did you mean 'members'"),
        ("sets", "a.xls", r"\.csv, \.xlsx or \.parquet"),
        ("sets", "tables/sets/a.parquet", "the run's own files"),
        ("sets", "summary/sets.csv", "the run's own files"),
        ("sets", "run.json/a.csv", "Cannot write"),
    ],
)
def test_refusals(old, name, to, message):
    with pytest.raises(CoevoError, match=message):
        old.export(name, f"{old.folder}/{to}", overwrite=True)


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet"])
def test_every_table_of_an_old_folder_exports(old, ending, tmp_path):
    for name in old.tables:
        found, stored = exported(old, name, tmp_path / f"{name}{ending}"), old.to_pandas(name)
        assert len(found) == len(stored) and set(stored) <= set(found), name


def test_the_command_needs_no_engine(result, tmp_path):
    code = (
        "import sys; sys.modules['pyspark'] = sys.modules['pysail'] = None\n"
        "from coevo_spark.cli import main\n"
        "main(['export', sys.argv[1], 'periods', '--to', 'periods.csv'])\n"
        "main(['export', sys.argv[1], '--graph', 'trade', '--to', 'trade.gexf'])\n"
        "main(['methods', sys.argv[1]])"
    )
    shown = commands.coevo(result.folder, command=[sys.executable, "-c", code], cwd=tmp_path)
    assert "Rows: 3" in shown and "Nodes: 8, edges: 28" in shown and "References" in shown
