import re
from pathlib import Path

from coevo_spark.engine.local_tuning import LOCAL_TUNING


def settings(name):
    text = (Path(__file__).parents[2] / f"conf/spark-{name}.conf").read_text()
    return dict(re.findall(r"^(spark\S+) +(.*)", re.sub(r"\\\n *", "", text), re.MULTILINE))


def test_the_files_for_spark_submit_hold_the_same_tuning():
    assert LOCAL_TUNING.items() <= settings("laptop").items() <= settings("comet").items()
