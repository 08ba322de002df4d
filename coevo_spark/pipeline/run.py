"""A run: from a study to a finished folder."""

import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from coevo_spark.engine.choice import choose
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.failures import explained
from coevo_spark.engine.threads import in_background
from coevo_spark.errors import CoevoError
from coevo_spark.pipeline.progress import Progress
from coevo_spark.pipeline.record import describe_run
from coevo_spark.pipeline.runner import Runner, Sources
from coevo_spark.pipeline.stages import STAGES, TABLES
from coevo_spark.reading.sources import is_spark_frame
from coevo_spark.reading.stamps import input_stamps, require_sources
from coevo_spark.report.library import vega_script
from coevo_spark.result import Result
from coevo_spark.store import finishing
from coevo_spark.store.finished import REPORT_FILE, StoredRun
from coevo_spark.store.folder import locked
from coevo_spark.store.locations import Location
from coevo_spark.store.probe import require_shared, require_usable
from coevo_spark.study import Study


def run(
    study: Study | str | os.PathLike[str],
    out: str | os.PathLike[str],
    spark: Any = None,
    frames: Mapping[str, Any] | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    report: bool = True,
) -> Result:
    """Run a study, and store its results.

    Parameters
    ----------
    study
        A `Study`, or the path of a study file.
    out
        The folder for the results: a path or a URI.
    spark
        The session to run on. It is neither changed nor stopped. Without one, the running session
        is used, or else the embedded engine.
    frames
        Spark or pandas DataFrames, by the name of the relation or groups whose `path` they replace.
    overwrite
        Replace a finished run in `out`.
    resume
        Reuse the stages in `out` that the changes to the study and its input do not affect.
    report
        Also write report.html.

    Returns
    -------
    Result
        The finished run.

    Raises
    ------
    CoevoError
        If the study, the input or the folder has a fault that you can mend.

    Examples
    --------
    >>> result = coevo.run("study.toml", "results")
    >>> result.to_pandas("lead_lag")
    """
    given = spark or _session_of(frames or {})
    engine = choose(given)
    study = _read(study, engine)
    needs_session = given or any(source.table for source in study.sources.values())
    with (
        nullcontext(engine) if needs_session else engine.for_one_run() as working,
        open_run(study, out, working, frames, overwrite, resume, report) as runner,
    ):
        return Result(finish(runner, report).folder, engine)


@contextmanager
def open_run(
    study: Study | str | os.PathLike[str],
    out: str | os.PathLike[str] | Location,
    spark: Any = None,
    frames: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    report: bool = True,
    progress: Progress | None = None,
) -> Iterator[Runner]:
    """Locks the folder. All that can be refused without work is refused here."""
    frames = dict(frames or {})
    engine = choose(spark or _session_of(frames))
    study = _read(study, engine)
    require_sources(study, frames)
    engine.expect(len(study.relations), tracks=study.tracking is not None)
    # Input that cannot show that it is unchanged is always read.
    sources = Sources(frames, input_stamps(engine, study, frames) or uuid.uuid4())
    root = engine.locate(out)
    require_usable(root)
    with explained(root), locked(root) as folder:
        was_finished = folder.finished()
        finishing.finish_interrupted(folder)
        if was_finished and not (overwrite or resume):
            raise CoevoError(
                f"{root} holds a finished run. Choose another --out, replace the run with "
                "--overwrite, or bring it up to date with --resume."
            )
        folder.refuse_foreign_files(TABLES.values(), report)
        runner = Runner(study, sources, folder, engine, progress or Progress(), resume)
        with runner.tidied_on_failure():
            require_shared(engine, folder.own / "probe", root)
            yield runner


def finish(runner: Runner, report: bool) -> Result:
    """Run all stages, draw the report, and put the results in place. run.json comes last."""
    if report:
        in_background(vega_script)
    runner.run(STAGES)
    records, new = runner.result_files()
    files = {name for record in records.values() for name in record.file_bytes}
    if report:
        new[REPORT_FILE] = runner.folder.own / REPORT_FILE
        with runner.timed("report", "drawing the report"):
            from coevo_spark.report.page import render

            folders = {
                name: output.workspace.table_folder(name)
                for output in runner.done.values()
                for name in output.record.tables
            }
            page = render(StoredRun(describe_run(runner, records), folders))
            new[REPORT_FILE].write_bytes(page.encode())
    finishing.put_in_place(runner.folder, new, files - new.keys(), describe_run(runner, records))
    return Result(runner.folder.root, runner.engine)


def _read(study: Study | str | os.PathLike[str], engine: Engine) -> Study:
    return study if isinstance(study, Study) else Study.from_toml(engine.locate(study))


def _session_of(frames: Mapping[str, Any]) -> Any:
    return next((frame.sparkSession for frame in frames.values() if is_spark_frame(frame)), None)
