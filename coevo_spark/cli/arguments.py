"""The commands and their options."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import NoReturn

from coevo_spark import __version__
from coevo_spark.simulate.world import World
from coevo_spark.store.redaction import redact

_HALVES_OF_RUN = {
    "detect": "only find the communities, for a later `measure`",
    "measure": "finish a study with the communities that `detect` stored",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(redact(message))  # it repeats what it did not understand


def _local_folder(text: str) -> Path:
    if not text or "://" in text:
        raise argparse.ArgumentTypeError("give a folder on this machine")
    return Path(text)


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="coevo",
        description="From logs of who did what with whom: which relation comes first, which "
        "communities hold together and how they change, and who may leave. Try: coevo demo",
    )
    top.add_argument("--version", action="version", version=f"coevo {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=text, allow_abbrev=False)

    # In the order in which a newcomer needs them.
    _add_demo_options(command("demo", "simulate a small game with a planted lead, and run it"))
    _add_init_options(command("init", "write a study file for these logs, for you to review"))
    _add_check_options(command("check", "show how the logs are read, and what a run can answer"))
    _add_run_options(command("run", "run a study, print its answers and store its results"), "run")

    report = command("report", "draw DIR/report.html again from the stored tables")
    report.add_argument("folder", metavar="DIR")
    report.add_argument(
        "--member-ids", action="store_true", help="name the members, and allow a search by person"
    )
    _add_export_options(command("export", "write a table or a graph as one file"))
    methods = command("methods", "print what a run did, with references, for a paper")
    methods.add_argument("folder", metavar="DIR")

    _add_world_options(command("simulate", "write a synthetic log and a study file that reads it"))
    for name, text in _HALVES_OF_RUN.items():
        _add_run_options(command(name, text), name)
    return top


def _add_demo_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--out", metavar="DIR", type=_local_folder, default="out/demo", help="default: out/demo"
    )
    command.add_argument("--no-report", action="store_true", help="write no report.html")
    command.add_argument(
        "--overwrite", action="store_true", help="replace another finished run in DIR"
    )
    _add_engine_options(command)


def _add_init_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("files", metavar="FILE", nargs="+")
    command.add_argument(
        "--out", metavar="STUDY.toml", default="study.toml", help="default: study.toml"
    )
    command.add_argument(
        "--encoding", metavar="NAME", help="of text files, such as cp1252 (default: utf-8)"
    )


def _add_check_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("study", metavar="STUDY.toml")
    command.add_argument(
        "--out", metavar="DIR", help="on a cluster: a shared folder for scratch files"
    )
    _add_engine_options(command)


def _add_world_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--out", metavar="DIR", type=_local_folder, required=True)
    for setting in fields(World):
        command.add_argument(
            f"--{setting.name.replace('_', '-')}",
            type=type(setting.default),
            default=setting.default,
            choices=setting.metadata.get("choices"),
            help=f"{setting.metadata['help']} (default: {setting.default})".replace("%", "%%"),
        )


def _add_run_options(command: argparse.ArgumentParser, name: str) -> None:
    command.add_argument("study", metavar="STUDY.toml")
    command.add_argument("--out", metavar="DIR", required=True, help="the folder for the results")
    command.add_argument("--overwrite", action="store_true", help="replace a finished run in DIR")
    if name != "measure":
        command.add_argument(
            "--resume", action="store_true", help="reuse the stages in DIR that still hold"
        )
    if name != "detect":
        command.add_argument("--no-report", action="store_true", help="write no report.html")
        command.add_argument(
            "--publish", metavar="CATALOG.SCHEMA", help="also save the tables in this schema"
        )
    _add_engine_options(command)


def _add_export_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("folder", metavar="DIR")
    what = command.add_mutually_exclusive_group(required=True)
    what.add_argument("table", metavar="TABLE", nargs="?", help="such as members or series")
    what.add_argument(
        "--graph", metavar="RELATION", help="its detection graph, with the nodes' communities"
    )
    command.add_argument(
        "--to",
        metavar="FILE",
        required=True,
        help="a table: .csv, .xlsx or .parquet; a graph: .gexf or .graphml",
    )
    command.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def _add_engine_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--verbose", action="store_true", help="show each stage and query with its time"
    )
    engines = command.add_mutually_exclusive_group()
    engines.add_argument("--master", metavar="URL", help='run on Apache Spark, such as "local[2]"')
    engines.add_argument(
        "--remote", metavar="URL", help="run through Spark Connect: sc://host:port"
    )
