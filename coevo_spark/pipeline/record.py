"""What run.json holds."""

import platform
from dataclasses import asdict
from importlib import import_module
from typing import Any

from coevo_spark import __version__
from coevo_spark.communities.detect import detect
from coevo_spark.pipeline.earlier import Record
from coevo_spark.pipeline.runner import Runner
from coevo_spark.reading.stage import read
from coevo_spark.store.redaction import redact
from coevo_spark.store.schemas import FORMAT


def describe_run(runner: Runner, records: dict[str, Record]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "run": runner.folder.run_id,
        "study": _redacted(runner.study.model_dump(mode="json")),
        "versions": {
            "coevo_spark": __version__,
            "python": platform.python_version(),
            **{name: import_module(name).__version__ for name in ("pyspark", "pyarrow", "pandas")},
        },
        "engine": runner.engine.describe(),
        "strategy": runner.output(detect).facts.strategies,
        "seconds": runner.seconds,
        "reused": sorted(runner.reused),
        **runner.output(read).facts.describe(),
        "tables": dict(sorted(item for done in records.values() for item in done.tables.items())),
        "stages": {name: asdict(record) for name, record in records.items()},
    }


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    return redact(value) if isinstance(value, str) else value
