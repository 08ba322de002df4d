"""Files and tables that several relations read, each through its own `where`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.reading.formats.names import FILE, LINE, Wanted
from coevo_spark.reading.rows import parse
from coevo_spark.reading.sources import Opened, open_source
from coevo_spark.reading.totals import with_summary_faults
from coevo_spark.reading.where import columns_in
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Source, Study

# The keys that shape the decoded rows. Lists of receivers become rows, so the ends are among them.
_DECODING = {"delimiter", "encoding", "header", "src", "dst", "split", "group", "node"}
_WITH_PARTS = r"[.](xls[xmb]?|ods|json)\b"


@dataclass(frozen=True)
class SharedSource:
    """A file or table that several relations read, each through its own `where`."""

    relations: list[str]
    read: int
    unused: int
    """The rows that pass no relation's filter."""


class Sources:
    """Opens the study's sources. What several of them read alike is decoded once."""

    def __init__(self, workspace: Workspace, study: Study, frames: Mapping[str, Any]) -> None:
        self._workspace, self._study, self._frames = workspace, study, frames
        self._sharing = self._find_sharing()
        self._for_counting: dict[str, Opened] = {}

    def open(self) -> list[Opened]:
        """In the study's order."""
        alike = defaultdict(list)
        for name, source in self._study.sources.items():
            keys = source.model_dump(include=_DECODING)
            alike[self._origin(name), str(keys), self._chosen_by(source)].append(name)
        opened = dict(chain.from_iterable(map_in_parallel(self._open_together, alike.values())))
        return [opened[name] for name in self._study.sources]

    def count_shared(self, ids_may_be_labels: bool) -> list[SharedSource]:
        shared = []
        for name, (names, _) in self._sharing.items():
            (source,) = with_summary_faults([self._for_counting[name]], ids_may_be_labels)
            marked = parse(name, source, self._study).frame
            counts = marked.agg(F.count("*"), count_if(~F.col("passes")))
            shared.append(SharedSource(names, *source.engine.collect(counts)[0]))
        return shared

    def _chosen_by(self, source: Source) -> str:
        """The columns, where they may decide which sheet or which list of a file is read."""
        has_parts = not source.sheet and re.search(_WITH_PARTS, source.path or "", re.I)
        return str(source.column_keys()) if has_parts else ""

    def _origin(self, name: str) -> str:
        source, frame = self._study.sources[name], self._frames.get(name)
        if frame is not None:
            return str(id(frame))
        place = source.path and str(self._workspace.engine.locate(source.path))
        return str((place, source.table, source.sheet, source.given_names()))

    def _find_sharing(self) -> dict[str, tuple[list[str], Source]]:
        """By the first of the relations that share rows: all of them, and its keys with a filter
        that a row passes if any of them uses it. Without filters no row seems to be left out."""
        relations, by_origin = self._study.relations, defaultdict(list)
        for name in relations:
            by_origin[self._origin(name)].append(name)
        found: dict[str, tuple[list[str], Source]] = {}
        for names in by_origin.values():
            filters = [relations[name].where for name in names]
            if len(names) > 1 and any(filters):
                # A line's end closes a comment in a filter.
                either = " OR ".join(f"({where}\n)" for where in filters) if all(filters) else None
                found[names[0]] = names, relations[names[0]].model_copy(update={"where": either})
        return found

    def _open_together(self, names: list[str]) -> list[tuple[str, Opened]]:
        sources, together = self._study.sources, ", ".join(names)
        readers = [(name, sources[name]) for name in names]
        readers += [(name, self._sharing[name][1]) for name in names if name in self._sharing]
        wanted: Wanted = {}
        keys = [
            _joined(wanted, own.column_keys() | columns_in(name, own.where))
            for name, own in readers
        ]
        scratch = self._workspace.place(f"sources/{list(sources).index(names[0])}")
        frame, engine = self._frames.get(names[0]), self._workspace.engine
        whole = open_source(engine, together, sources[names[0]], wanted, frame, scratch)
        views = []
        for (name, settings), own in zip(readers, keys, strict=True):
            view = replace(
                whole,
                label=name + whole.label.removeprefix(together),
                settings=settings,
                frame=whole.frame.select(*(F.col(own[key]).alias(key) for key in own), LINE, FILE),
                types={key: whole.types[own[key]] for key in own} | {LINE: "string"},
                names={key: wanted[own[key]] for key in own},
            )
            views.append((name, view))
        self._for_counting.update(views[len(names) :])
        return views[: len(names)]


def _joined(wanted: Wanted, own: Wanted) -> dict[str, str]:
    """Adds the columns that are not yet `wanted` in their role, and gives each one's key there."""
    keys = {}
    for key, name in own.items():
        role = key.partition("_")[0]
        same = (other for other in wanted if wanted[other] == name and other.startswith(role))
        keys[key] = next(same, f"{key}_{len(wanted)}" if key in wanted else key)
        wanted[keys[key]] = name
    return keys
