"""Every figure, by the name that `result.plot` takes, in the order of the page."""

from collections.abc import Callable

from coevo_spark.report.data import ReportData
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.figures import close_up, curves, events, leads, structure
from coevo_spark.store.finished import StoredRun

SECTIONS: dict[str, list[Callable[[ReportData], FigureSpec]]] = {
    "Networks and communities": [structure.node_overlap, structure.sizes, curves.network],
    "Inside the communities": [curves.connectivity, curves.overlap, curves.ratio],
    "Sudden changes": [events.event_counts, events.precedence],
    "Which comes first": [leads.lag_profile, leads.tie_profile],
    "Single communities": [close_up.community_series, close_up.community_links],
}
FIGURES = {draw.__name__: draw for section in SECTIONS.values() for draw in section}


def figure_names(run: StoredRun) -> list[str]:
    return list(FIGURES)
