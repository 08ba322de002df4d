"""What the paragraphs draw on: a run's settings and tables, and the works cited so far."""

from collections.abc import Iterable
from typing import Any

import pyarrow.compute as pc

from coevo_spark.citation.references import Reference
from coevo_spark.report.words import listed
from coevo_spark.store.finished import StoredRun
from coevo_spark.store.schemas import columns
from coevo_spark.timeline.length import PeriodLength

Row = dict[str, Any]


class Account:
    def __init__(self, stored: StoredRun) -> None:
        self.stored, self.info, self.study = stored, stored.info, stored.info["study"]
        self.period = PeriodLength.parse(self.study["period"])
        self.cited: set[Reference] = set()

    def cite(self, reference: Reference) -> str:
        self.cited.add(reference)
        return f"({reference.short})"

    def rows(self, table: str, having: str | None = None) -> list[Row]:
        """With `having`, only the rows with a value there. An older run may lack the table."""
        if table not in self.stored.folders:
            return []
        if having and having not in columns(self.info["tables"][table]):
            return []
        where = pc.field(having).is_valid() if having else None
        return self.stored.read(table, where=where).to_pylist()


def all_of(items: Iterable[str]) -> str:
    """A methods section leaves no item out."""
    texts = list(items)
    return listed(texts, most=len(texts))
