"""What can be told about a study's sources without reading them."""

from collections.abc import Mapping
from typing import Any

from coevo_spark.engine.engine import Engine
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading import files
from coevo_spark.reading.decoding import naming_source
from coevo_spark.reading.where import can_change
from coevo_spark.study import Study
from coevo_spark.study.sources import is_database


def require_sources(study: Study, frames: Mapping[str, Any]) -> None:
    if unknown := [name for name in frames if name not in study.sources]:
        raise CoevoError(
            f"frames names {examples(unknown)}, but the study has only "
            f"{examples(study.sources, 30)}."
        )
    sourceless = [
        name
        for name, source in study.sources.items()
        if not (source.path or source.table or frames.get(name) is not None)
    ]
    if sourceless:
        raise CoevoError(
            f"There is no source for {examples(sourceless, 30)}. Set path or table, "
            "or in Python give a DataFrame in frames."
        )


def input_stamps(engine: Engine, study: Study, frames: Mapping[str, Any]) -> list[Any] | None:
    """Names, sizes and times of all input files; None if the rows could change without them."""
    if frames or not all(source.path for source in study.sources.values()):
        return None
    if any(source.where and can_change(source.where) for source in study.sources.values()):
        return None
    stamps = []
    for name, source in study.sources.items():
        with naming_source(name):
            place = engine.locate(source.path)
            found = files.find(place / "_delta_log" if files.is_delta_table(place) else place)
            # A database that is in use has its latest rows in a file beside it.
            for file in list(filter(is_database, found)):
                if (beside := file.place.parent / f"{file.place.name}-wal").is_file():
                    found += [log for log in files.find(beside) if log.size]
        stamps.append([(str(file), file.size, file.changed) for file in found])
    return stamps
