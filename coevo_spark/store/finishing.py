"""Puts a new result in the old one's place.

All that needs disk space happens first, and ends with a journal. From then on the new result is
safe: whatever stops the moves, the next run on the folder finishes them.
"""

import json
import posixpath
from typing import Any

from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.store.finished import RUN_FILE, read_json
from coevo_spark.store.folder import LEDGER, ResultFolder
from coevo_spark.store.locations import Location

_JOURNAL = "publishing.json"  # as every release has called it


def put_in_place(
    folder: ResultFolder, new: dict[str, Location], keep: set[str], info: dict[str, Any]
) -> None:
    """Move the `new` files in, drop the old ones that are not in `keep`, and finish the run."""
    folder.check_claim()
    old, files = folder.written(), sorted({*new, *keep, RUN_FILE})
    record = json.dumps(info | {"files": files}, indent=2, ensure_ascii=False)
    (folder.own / RUN_FILE).write_bytes(record.encode())
    (folder.own / LEDGER).write_bytes(json.dumps(files, indent=0).encode())
    folder.record(old | set(files))
    sources = new | {name: folder.own / name for name in (LEDGER, RUN_FILE)}
    journal = {
        "delete": sorted(old - set(files)),
        "move": {
            name: posixpath.relpath(place.path, folder.work.path) for name, place in sources.items()
        },
    }
    (folder.work / _JOURNAL).write_bytes(json.dumps(journal).encode())
    _carry_out(folder, journal["delete"], sources)


def finish_interrupted(folder: ResultFolder) -> None:
    journal = read_json(folder.work / _JOURNAL)
    if not journal:
        return
    waiting, placed = set(folder.work.files()), folder.present()
    moves = {name: path for name, path in journal["move"].items() if path in waiting}
    # run.json moves last. If files were deleted by hand, there is no result left to save.
    if RUN_FILE in moves and journal["move"].keys() <= moves.keys() | placed:
        _carry_out(
            folder, journal["delete"], {name: folder.work / path for name, path in moves.items()}
        )
    (folder.work / _JOURNAL).delete()


def is_under_way(folder: ResultFolder) -> bool:
    return read_json(folder.work / _JOURNAL) is not None


def _carry_out(folder: ResultFolder, obsolete: Any, moves: dict[str, Location]) -> None:
    root = folder.root
    (root / RUN_FILE).delete()
    folder.delete(set(obsolete) & folder.written())
    map_in_parallel(lambda name: moves[name].move_to(root / name), moves.keys() - {RUN_FILE})
    moves[RUN_FILE].move_to(root / RUN_FILE)
    folder.clear_work()
