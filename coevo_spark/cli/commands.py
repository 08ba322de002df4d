"""What each command does. Each imports what it needs, so that small commands start quickly."""

import tempfile
import uuid
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from coevo_spark.cli.session import in_folder
from coevo_spark.errors import CoevoError

if TYPE_CHECKING:
    from coevo_spark.pipeline.runner import Runner
    from coevo_spark.store.finished import StoredRun


def run(options: Namespace) -> None:
    in_folder(options, lambda runner: _finish(runner, options))


def detect(options: Namespace) -> None:
    def find(runner: "Runner") -> None:
        from coevo_spark.communities import detect as detection
        from coevo_spark.report.summary import sets_table

        runner.run([detection.detect])
        sets = runner.output(detection.detect).workspace.read_table_on_driver("sets")
        print(sets_table(sets.to_pylist()))
        print(f"\nStored in {runner.folder.root}. `measure` finishes the run.")

    in_folder(options, find)


def measure(options: Namespace) -> None:
    def finish(runner: "Runner") -> None:
        from coevo_spark.communities import detect as detection

        if not runner.can_reuse(detection.detect):
            raise CoevoError(
                f"{options.out} holds no communities for this study and input. Run `detect` first."
            )
        _finish(runner, options)

    in_folder(Namespace(**vars(options), resume=True), finish)


def check(options: Namespace) -> None:
    from coevo_spark.cli.check import describe

    def show(runner: "Runner") -> None:
        try:
            print(describe(runner))
        finally:
            runner.folder.root.delete()

    if not options.out and (options.remote or not (options.master or "local").startswith("local")):
        raise CoevoError("On a cluster, check needs --out: a shared folder for scratch files.")
    with tempfile.TemporaryDirectory(prefix="coevo-") as local:
        folder, mark, query = (options.out or local).partition("?")
        scratch = f"{folder.rstrip('/')}/check-{uuid.uuid4().hex[:12]}{mark}{query}"
        in_folder(Namespace(**vars(options) | {"out": scratch}), show)


def init(options: Namespace) -> None:
    from coevo_spark.cli.init import write_draft

    print(write_draft(options.files, Path(options.out), options.encoding))


def report(options: Namespace) -> None:
    from coevo_spark.engine.failures import explained
    from coevo_spark.report.page import redraw
    from coevo_spark.store.locations import Location

    with explained(folder := Location.of(options.folder)):
        print(f"Report: {redraw(folder, options.member_ids)}")


def export(options: Namespace) -> None:
    stored = _stored_run(options.folder)
    if options.graph is None:
        from coevo_spark.export.tables import export_table

        rows = export_table(stored, options.table, options.to, options.overwrite)
        print(f"Wrote {options.to}. Rows: {rows:,}")
    else:
        from coevo_spark.export.graphs import export_graph

        graph = export_graph(stored, options.graph, options.to, options.overwrite)
        print(f"Wrote {options.to}. Nodes: {len(graph):,}, edges: {graph.number_of_edges():,}")


def methods(options: Namespace) -> None:
    from coevo_spark.citation import methods_text

    print(methods_text(_stored_run(options.folder)))


def simulate(options: Namespace) -> None:
    from coevo_spark.simulate.logs import write_world
    from coevo_spark.simulate.world import World

    world = World(**{setting.name: getattr(options, setting.name) for setting in fields(World)})
    study = write_world(world, options.out)
    print(f"Wrote {study}. Run it with: coevo run {study} --out {options.out / 'results'}")


def demo(options: Namespace) -> None:
    from coevo_spark.simulate.logs import write_world
    from coevo_spark.simulate.world import DEMO
    from coevo_spark.store.finished import read_info
    from coevo_spark.store.locations import Location
    from coevo_spark.study import Study

    out = options.out.absolute()
    study, earlier = out / "input/study.toml", read_info(Location.of(out))
    # An earlier demo may be replaced without asking; a run of the user's own may not.
    if (
        earlier
        and not options.overwrite
        and not (
            study.exists() and Study.from_toml(study).model_dump(mode="json") == earlier["study"]
        )
    ):
        raise CoevoError(f"{out} holds another run. Choose another --out, or use --overwrite.")
    write_world(DEMO, study.parent)
    print(f"A simulated game in which {DEMO.leader} leads by {DEMO.lag} weeks: {study}\n")
    run(Namespace(**vars(options) | {"study": study, "overwrite": True}))


def _stored_run(folder: str) -> "StoredRun":
    from coevo_spark.store.finished import StoredRun
    from coevo_spark.store.locations import Location

    return StoredRun.open(Location.of(folder))


def _finish(runner: "Runner", options: Namespace) -> None:
    from coevo_spark.pipeline.run import finish
    from coevo_spark.pipeline.stages import TABLES
    from coevo_spark.store import catalog

    schema, replace = getattr(options, "publish", None), options.overwrite
    if schema:
        catalog.require_room(runner.engine, TABLES, schema, replace)
    result = finish(runner, report=not options.no_report)
    if schema:
        result.publish(schema, replace)
    print(result)
