"""report.html: one file that needs no network."""

from coevo_spark.citation import methods_text
from coevo_spark.engine.threads import in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.report.answers import figures_by_question
from coevo_spark.report.data import ReportData
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.figures import figures_of
from coevo_spark.report.library import vega_script
from coevo_spark.report.look_up import look_up
from coevo_spark.report.overview import overview, templates
from coevo_spark.report.payload import payload
from coevo_spark.report.selection import Selection
from coevo_spark.report.words import listed
from coevo_spark.store.finished import REPORT_FILE, StoredRun
from coevo_spark.store.folder import locked
from coevo_spark.store.locations import Location

# With the plotting library's 0.9 MB, the page stays under 10 MB.
MOST_BYTES = 8_500_000
_MOST_ROWS = 400_000
_SCRIPT_PLACE = "<script id=vega></script>"


def render(run: StoredRun, member_ids: bool = False) -> str:
    page, script = in_parallel(lambda: _fitted(run, member_ids), vega_script)
    return str(page.replace(_SCRIPT_PLACE, f"<script>{script}</script>", 1))


def redraw(folder: Location, member_ids: bool) -> Location:
    """Draw the report of the finished run in `folder` again."""
    StoredRun.open(folder)  # before the lock, which would make a missing folder
    report = folder / REPORT_FILE
    with locked(folder) as results:
        if REPORT_FILE in folder.entries() and REPORT_FILE not in results.written():
            raise CoevoError(f"{report} is in the way, and no run wrote it. Move it first.")
        results.replace_report(render(StoredRun.open(folder), member_ids).encode())
    return report


def _fitted(run: StoredRun, member_ids: bool) -> str:
    """The count of rows is an estimate, so a page that comes out too large is thinned again."""
    whole, rows = Selection.whole(run), _MOST_ROWS
    while True:
        page = _page(ReportData(run, whole.within(rows), member_ids), whole)
        if len(page.encode()) <= MOST_BYTES or not rows:
            return page
        rows = rows // 2 if rows > 1_000 else 0


def _page(data: ReportData, whole: Selection) -> str:
    sections: dict[str, dict[str, FigureSpec]] = {}
    for figure in figures_of(data.run):
        sections.setdefault(figure.heading, {})[figure.name] = figure.build(data)
    figures = {name: spec for section in sections.values() for name, spec in section.items()}
    of_community = [name for name, spec in figures.items() if "community" in spec.controls]
    found = look_up(data) if of_community else None
    return (
        templates()
        .get_template("page.html")
        .render(
            overview(data),
            title=listed(data.relations),
            sections=sections,
            figures=figures,
            numbers={name: number for number, name in enumerate(figures, 1)},
            links=figures_by_question(),
            look_up=found,
            look_up_before=of_community[:1] if found else [],
            listed=listed,
            left_out=data.selection.left_out_of(whole),
            member_ids=data.member_ids,
            methods=methods_text(data.run),
            study=data.study,
            info=data.run.info,
            payload=payload(data, figures, found),
        )
    )
