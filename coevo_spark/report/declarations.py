"""How a figure or an answer declares itself, and how the declarations are found."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic, TypeVar

from coevo_spark.report.data import ReportData
from coevo_spark.store.finished import StoredRun

Built = TypeVar("Built")

# The sections of the page. Any other title opens a section of its own.
STRUCTURE = "Networks and communities"
INSIDE = "Inside the communities"
CHANGES = "Sudden changes"
ORDER = "Which comes first"
HISTORY = "How the communities changed"
PREDICTION = "What predicts"
CLOSE_UP = "Single communities"


@dataclass(frozen=True)
class Declaration(Generic[Built]):
    name: str
    heading: str
    place: int
    tables: Sequence[str]
    build: Callable[[ReportData], Built]
    figures: Sequence[str] = ()

    def missing_tables(self, run: StoredRun) -> list[str]:
        return [table for table in self.tables if table not in run.folders]


def declare(
    heading: str, *, place: int, tables: Sequence[str], figures: Sequence[str] = ()
) -> Callable[[Callable[[ReportData], Built]], Declaration[Built]]:
    """Declare a function in `figures/` as a figure, or one in `answers/` as an answer.

    The function's name is the name that `result.plot` takes.

    Parameters
    ----------
    heading
        A figure's section of the page, or the question that an answer answers.
    place
        Lower places come first. A section stands where its first figure does.
    tables
        The tables that the function reads. It is not called for a folder that lacks one.
    figures
        For an answer: the names of the figures that it links to, where the page has them.

    Examples
    --------
    >>> @declare(STRUCTURE, place=140, tables=["network"])
    ... def active_nodes(data: ReportData) -> FigureSpec: ...
    """
    return lambda build: Declaration(build.__name__, heading, place, tables, build, figures)


def declared_in(package: str) -> dict[str, Declaration[Any]]:
    """The declarations in a package's modules, by name and in order of place."""
    modules = pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    found = [
        value
        for module in modules
        for value in vars(import_module(module.name)).values()
        if isinstance(value, Declaration)
    ]
    return {part.name: part for part in sorted(found, key=lambda part: part.place)}


def available(package: str, run: StoredRun) -> list[Declaration[Any]]:
    """Those declarations of a package whose tables the run wrote."""
    return [part for part in declared_in(package).values() if not part.missing_tables(run)]
