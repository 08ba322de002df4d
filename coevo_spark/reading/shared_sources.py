"""Files and tables that several relations read, each through its own `where`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import count_if
from coevo_spark.reading.formats.names import Wanted
from coevo_spark.reading.rows import parse
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.where import columns_in
from coevo_spark.study import Study

_SUFFIX = "_shared"


@dataclass(frozen=True)
class SharedSource:
    """A file or table that several relations read, each through its own `where`."""

    relations: list[str]
    read: int
    unused: int
    """The rows that pass no relation's filter."""


@dataclass(frozen=True)
class Sharing:
    """Relations with one source. The first of them counts its rows."""

    relations: list[str]
    where: str | None
    """What a row passes if any of them uses it."""

    def columns(self) -> Wanted:
        """What the first relation has to read beyond its own columns."""
        wanted = columns_in(self.relations[0], self.where)
        return {key + _SUFFIX: name for key, name in wanted.items()}

    def counted(self, source: Opened, study: Study) -> SharedSource:
        keys = {key.removesuffix(_SUFFIX): key for key in self.columns()}
        source = replace(
            source,
            settings=source.settings.model_copy(update={"where": self.where}),
            frame=source.frame.withColumns({new: F.col(old) for new, old in keys.items()})
            if keys
            else source.frame,
            types=source.types | {new: source.types[old] for new, old in keys.items()},
            names=source.names | {new: source.names[old] for new, old in keys.items()},
        )
        marked = parse(self.relations[0], source, study).frame
        counts = marked.agg(F.count("*"), count_if(~F.col("passes")))
        return SharedSource(self.relations, *source.engine.collect(counts)[0])


def find_sharing(engine: Engine, study: Study, frames: Mapping[str, Any]) -> list[Sharing]:
    """Only where a relation has a filter, since otherwise no row seems to be left out."""
    by_source = defaultdict(list)
    for name, relation in study.relations.items():
        if frames.get(name) is not None:
            by_source[str(id(frames[name]))].append(name)
        else:
            place = relation.table or engine.locate(relation.path)
            by_source[str((str(place), relation.sheet, relation.columns))].append(name)
    found = []
    for names in by_source.values():
        filters = [study.relations[name].where for name in names]
        if len(names) > 1 and any(filters):
            # A line's end closes a comment in a filter.
            either = " OR ".join(f"({where}\n)" for where in filters) if all(filters) else None
            found.append(Sharing(names, either))
    return found
