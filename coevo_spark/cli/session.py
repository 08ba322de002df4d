"""The engine and the open folder in which a command works on a study."""

import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from coevo_spark.pipeline.progress import Progress

if TYPE_CHECKING:
    from coevo_spark.pipeline.runner import Runner


def in_folder(options: Namespace, work: Callable[["Runner"], None]) -> None:
    """Start the engine that the options ask for, and do `work` on the study in its folder."""
    from coevo_spark.engine import apache
    from coevo_spark.engine.choice import choose
    from coevo_spark.study import Study

    # A mistake in a study file on this machine shows before an engine starts.
    is_local = "://" not in str(options.study)
    study: Any = Study.from_toml(options.study) if is_local else options.study
    needs_jar = (
        is_local
        and options.command in ("run", "detect")
        and study.communities.strategy == "distributed"
    )
    settings: dict[str, Any] = {
        "overwrite": getattr(options, "overwrite", False),
        "resume": getattr(options, "resume", False),
        "report": not getattr(options, "no_report", False),
        "progress": Progress(sys.stderr if sys.stderr.isatty() and not options.verbose else None),
    }

    def attempt(with_jar: bool, **changes: Any) -> None:
        engine = choose(None, options.master, options.remote, with_jar)
        from coevo_spark.pipeline.run import open_run

        with open_run(study, options.out, engine, **settings | changes) as runner:
            work(runner)

    try:
        attempt(needs_jar)
    except apache.GraphFramesMissing:
        if needs_jar or not options.master:
            raise
        # Only now is it known that a graph outgrows the driver, and a jar needs a new session.
        apache.stop()
        attempt(with_jar=True, resume=is_local or settings["resume"])
    finally:
        if not isinstance(sys.exception(), KeyboardInterrupt):
            apache.stop()
