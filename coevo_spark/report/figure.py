"""One of the report's figures, for a notebook or a paper."""

import base64
import json
import os
import textwrap
from typing import Any

import pandas as pd

from coevo_spark.errors import CoevoError
from coevo_spark.report.charts import THEME
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.figure_spec import PAGE_WIDE, FigureSpec, matching
from coevo_spark.report.overview import templates
from coevo_spark.store.locations import Location

_FORMATS = ("svg", "pdf", "png", "json")
_MOST_COLUMNS = 3


class Figure:
    """One of the report's figures, as `Result.plot` returns it. It shows itself in a notebook.

    Attributes
    ----------
    title, how_to_read : str
        The heading and the caption.
    data : pandas.DataFrame
        The values that are drawn.
    table : pandas.DataFrame
        The table under the figure, as text.
    notes : list of str
        Verdicts, and the reasons why something is missing.
    spec : dict
        The Vega-Lite specification. Changes to it show in what is saved.

    Examples
    --------
    >>> figure = result.plot("connectivity", basis="trust")
    >>> figure.spec["title"]["text"] = "Connectivity in guilds"
    >>> figure.save("connectivity.pdf")
    """

    def __init__(self, data: ReportData, figure: FigureSpec, choice: Row) -> None:
        rows = matching(figure.listed_rows, choice)
        self.title, self.how_to_read = figure.title, figure.how_to_read
        self.notes = [note["text"] for note in matching(figure.notes, choice)]
        self.notes = self.notes or ([] if rows else [figure.if_empty])
        self.data = pd.DataFrame(rows)
        if "period" in self.data:
            self.data["when"] = [data.time_axis[point]["when"] for point in self.data["period"]]
        cells = [line["cells"] for line in matching(figure.lines, choice)]
        self.table = pd.DataFrame(cells, columns=figure.header)

        chosen = " · ".join(
            PAGE_WIDE.get(control, "") + figure.label(control, choice) for control in choice
        )
        subtitle = [line for text in (chosen, *self.notes) for line in textwrap.wrap(text, 115)]
        blank = {"data": {"values": []}, "mark": "point", "height": 1, "width": 400}
        self.spec: dict[str, Any] = (_laid_out(figure.chart, rows, choice) if rows else blank) | {
            "title": {"text": self.title, "subtitle": subtitle},
            "datasets": {"rows": rows, "periods": data.time_axis},
            "config": json.loads(json.dumps(THEME)),
        }

    def to_svg(self) -> str:
        """Draw the figure as SVG.

        Returns
        -------
        str
            The text of an SVG document.

        Examples
        --------
        >>> result.plot("sizes").to_svg()[:4]
        '<svg'
        """
        return self._as("svg").decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure to a file. This needs no browser and no network.

        Parameters
        ----------
        path
            Its ending sets the format: .svg, .pdf, .png, or .json for Vega-Lite.

        Raises
        ------
        CoevoError
            If the name has another ending.

        Examples
        --------
        >>> result.plot("sizes").save("sizes.png")
        """
        file = Location.of(path)
        form = file.name.rpartition(".")[2].lower()
        if form not in _FORMATS:
            raise CoevoError(f"Cannot save {file}: end its name in .{', .'.join(_FORMATS)}.")
        file.write_bytes(self._as(form))

    def _as(self, form: str) -> bytes:
        import vl_convert

        if form == "json":
            return json.dumps(self.spec).encode()
        if form == "svg":
            return vl_convert.vegalite_to_svg(self.spec).encode()
        if form == "pdf":
            return vl_convert.vegalite_to_pdf(self.spec)
        return vl_convert.vegalite_to_png(self.spec, scale=2)

    def _repr_html_(self) -> str:
        """An image needs no script, so it shows wherever HTML does."""
        image = base64.b64encode(self._as("svg")).decode()
        return templates().get_template("figure.html").render(figure=self, image=image)

    def __repr__(self) -> str:
        return "\n".join([f"<Figure: {self.title}>", *self.notes])


def _laid_out(spec: dict[str, Any], rows: list[Row], choice: Row) -> dict[str, Any]:
    spec = json.loads(json.dumps(spec))
    spec["columns"] = min(_MOST_COLUMNS, len({row["panel"] for row in rows}))
    if spec["usermeta"].get("square"):
        spec["spec"]["width"] = spec["spec"]["height"]
    for parameter in spec.get("params", []):
        parameter["value"] = choice[parameter["name"]]
    return spec
