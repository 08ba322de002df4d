"""Reads a study's sources, and stops short of its periods."""

import itertools
from collections import Counter
from dataclasses import dataclass

from coevo_spark import Study
from coevo_spark.engine.choice import choose
from coevo_spark.reading.logs import Logs, file_name, read_logs
from coevo_spark.reading.nodes import all_nodes
from coevo_spark.reading.rows import LINK
from coevo_spark.store.locations import Location
from coevo_spark.store.workspace import Workspace

_numbers = itertools.count()


class _ScratchOnly(Workspace):
    def write_table(self, name, content, amount="long"):
        pass


@dataclass
class Read:
    study: Study
    workspace: Workspace
    logs: Logs

    def pairs(self, name="log"):
        """The ends of a relation's links, sorted."""
        ids = dict(map(tuple, all_nodes(self.workspace).collect()))
        rows = self.workspace.read_scratch(file_name(self.study, name)).collect()
        return sorted((ids[row.src], ids[row.dst]) for row in rows if row.status == LINK)

    def statuses(self, name="log"):
        return Counter(self.logs.tallies[name].by_status)


def read_sources(folder, spark, frames=None, top=None, **relations):
    study = Study(relations=relations, **top or {})
    place = Location.of(folder / f".read{next(_numbers)}")
    workspace = _ScratchOnly(choose(spark), place / "results", place / "scratch")
    return Read(study, workspace, read_logs(workspace, study, frames or {}))
