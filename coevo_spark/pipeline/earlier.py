"""The stages left in a folder: those of a stopped run, and of its result."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from coevo_spark.store import parquet
from coevo_spark.store.finished import read_json
from coevo_spark.store.folder import ResultFolder
from coevo_spark.store.locations import Location


@dataclass(frozen=True)
class Record:
    """What is noted about a finished stage, in its marker and in run.json."""

    fingerprint: str
    tables: dict[str, str]
    """Schemas, by name."""
    scratch: dict[str, str]
    facts: Any
    file_bytes: dict[str, int]
    """The size of each of its result files, by its path in the result folder."""


@dataclass(frozen=True)
class EarlierResult:
    """What is whole of the finished run that --resume brings up to date. It may be nothing."""

    root: Location
    records: dict[str, Record]

    def facts(self, stage: str) -> dict[str, Any]:
        """As run.json holds them."""
        return self.records[stage].facts if stage in self.records else {}

    def has_table(self, name: str) -> bool:
        return any(name in record.tables for record in self.records.values())

    def read_table(self, name: str, where: Any = None) -> pa.Table:
        (schema,) = (one.tables[name] for one in self.records.values() if name in one.tables)
        return parquet.read(self.root / f"tables/{name}", schema, where=where)


class EarlierStages:
    """Only stages whose files are all as they were written are offered."""

    def __init__(self, folder: ResultFolder, resume: bool) -> None:
        self._folder, self._markers = folder, folder.work / "stages"
        self._in_result = self._whole_in_result() if resume else {}
        self._marked = self._whole_marked() if resume else {}
        runs = {run for run, _ in self._marked.values()}
        folder.clear_work(but={"stages", *runs} if resume else ())

    def result(self) -> EarlierResult:
        return EarlierResult(self._folder.root, self._in_result)

    def knows(self, name: str) -> bool:
        """Whether there is such a stage, for whatever inputs."""
        return name in self._marked or name in self._in_result

    def in_result(self, name: str, fingerprint: str) -> Record | None:
        record = self._in_result.get(name)
        return record if record and record.fingerprint == fingerprint else None

    def unfinished(self, name: str, fingerprint: str) -> tuple[str, Record] | None:
        """The stage of a run that did not finish, with that run's id."""
        marked = self._marked.get(name)
        return marked if marked and marked[1].fingerprint == fingerprint else None

    def mark(self, name: str, record: Record) -> None:
        """Note that this run has finished a stage."""
        size = _bytes_in(self._folder.own / name)
        marker = {"record": asdict(record), "run": self._folder.run_id, "bytes": size}
        (self._markers / name).write_bytes(json.dumps(marker).encode())

    def has_markers(self) -> bool:
        return bool(self._markers.entries())

    def _whole_marked(self) -> dict[str, tuple[str, Record]]:
        markers = {name: read_json(self._markers / name) or {} for name in self._markers.entries()}
        return {
            name: (marker["run"], record)
            for name, marker in markers.items()
            if (record := _record(marker.get("record")))
            and marker["bytes"] == _bytes_in(self._folder.work / f"{marker['run']}/{name}")
        }

    def _whole_in_result(self) -> dict[str, Record]:
        stages = (self._folder.finished() or {}).get("stages", {})
        present = self._folder.file_bytes()
        return {
            name: record
            for name, noted in stages.items()
            if (record := _record(noted)) and record.file_bytes.items() <= present.items()
        }


def _record(noted: Any) -> Record | None:
    try:
        return Record(**noted)
    except TypeError:  # another version's, whose fingerprints cannot match
        return None


def _bytes_in(folder: Location) -> int:
    return sum(folder.file_bytes().values())
