"""Which files a source reads, and which of them each row is from."""

import pandas as pd
import pytest

from coevo_spark.engine.engine import Engine
from coevo_spark.reading.sources import open_source
from coevo_spark.store.locations import Location
from coevo_spark.study import Source
from tests.logs import write


@pytest.mark.each_engine
@pytest.mark.parametrize("count", [3, 40])
def test_each_row_knows_its_file(count, spark, tmp_path):
    folder = tmp_path / "é + [1] 50%"
    write(folder, "file,dst\n0.csv,1\n", "0.csv")
    for index in range(count):
        name = f"part {index}.parquet"
        pd.DataFrame({"file": [name], "dst": [1]}).to_parquet(folder / name)
    wanted, scratch = {"src": "file", "dst": "dst"}, Location.of(tmp_path / "scratch")
    opened = open_source(Engine(spark), "log", Source(path=folder), wanted, None, scratch)
    rows = opened.frame.collect()
    assert len(rows) == count + 1
    assert [opened.files[row.file] for row in rows] == [str(folder / row.src) for row in rows]
