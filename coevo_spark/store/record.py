"""What run.json holds."""

import platform
from importlib import import_module
from typing import Any

from coevo_spark import __version__
from coevo_spark.store.redaction import redact
from coevo_spark.store.schemas import FORMAT
from coevo_spark.store.stages import Stages
from coevo_spark.study import Study


def describe_run(study: Study, stages: Stages) -> dict[str, Any]:
    read = stages.done["read"].facts
    return {
        "format": FORMAT,
        "run": stages.folder.run_id,
        "study": _redacted(study.model_dump(mode="json")),
        "versions": {
            "coevo_spark": __version__,
            "python": platform.python_version(),
            **{name: import_module(name).__version__ for name in ("pyspark", "pyarrow", "pandas")},
        },
        "engine": stages.engine.describe(),
        "strategy": stages.done["detect"].facts["strategy"],
        "seconds": stages.seconds,
        "reused": sorted(stages.reused),
        "rows": read["rows"],
        "group_rows": read["groups"],
        "times": read["times"],
        "notices": read["notices"],
        "shared_sources": read["shared_sources"],
        "tables": {name: it for stage in stages.done.values() for name, it in stage.tables.items()},
        "stages": stages.records,
    }


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    return redact(value) if isinstance(value, str) else value
