"""One module for each figure. A module is found by being here: see `declarations.declare`."""

from coevo_spark.report.declarations import Declaration, available, declared_in
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.store.finished import StoredRun


def all_figures() -> dict[str, Declaration[FigureSpec]]:
    return declared_in(__name__)


def figures_of(run: StoredRun) -> list[Declaration[FigureSpec]]:
    """The figures whose tables the run wrote, in the order of the page."""
    return available(__name__, run)


def figure_names(run: StoredRun) -> list[str]:
    return [figure.name for figure in figures_of(run)]
