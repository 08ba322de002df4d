"""One of the report's figures, for a notebook or a paper."""

import base64
import json
import os
import textwrap
from copy import deepcopy
from typing import Any

import pandas as pd

from coevo_spark.errors import CoevoError, examples
from coevo_spark.report.charts import THEME
from coevo_spark.report.columns import rows_in
from coevo_spark.report.controls import in_words
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.figure_spec import FigureSpec, matching
from coevo_spark.report.overview import templates
from coevo_spark.report.words import method_title
from coevo_spark.store.locations import Location

_FORMATS = ("svg", "pdf", "png", "json")
_MOST_COLUMNS = 3
_CAPTION_WIDTH = 115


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
        rows = rows_in(figure.rows_for(choice))
        self.title, self.how_to_read = figure.title, figure.how_to_read
        drawn = {row["panel"] for row in rows}
        notes = [
            note
            for note in matching(figure.notes, choice)
            if note.get("unless_panel") is None or note["unless_panel"] not in drawn
        ]
        self.notes = [note["text"] for note in notes] or ([] if rows else [figure.if_empty])
        self.data = pd.DataFrame(rows)
        if "period" in self.data:
            self.data["when"] = [data.time_axis[point]["when"] for point in self.data["period"]]
        cells = [line["cells"] for line in matching(figure.lines, choice)]
        self.table = pd.DataFrame(cells, columns=figure.header)

        self._notes = notes
        self._methods = {
            method: method_title(method)
            for method in data.methods
            if method == choice.get("method") or method_title(method) in drawn
        }
        chosen = " · ".join(in_words(figure, control, choice) for control in choice)
        blank = {"data": {"values": []}, "mark": "point", "height": 1, "width": 400}
        self.spec: dict[str, Any] = (_laid_out(figure.chart, rows, choice) if rows else blank) | {
            "title": {"text": self.title, "subtitle": _wrapped([chosen, *self.notes])},
            "datasets": {"rows": rows, "periods": data.time_axis},
            "config": deepcopy(THEME),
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
        return _drawn(self.spec, "svg").decode()

    def save(
        self, path: str | os.PathLike[str], caption: bool = True, method: str | None = None
    ) -> None:
        """Write the figure to a file. This needs no browser and no network.

        Parameters
        ----------
        path
            Its ending sets the format: .svg, .pdf, .png, or .json for Vega-Lite.
        caption
            False leaves out the title and the notes, for a paper that has its own caption.
        method
            Draw the panels of this method alone, such as "cnm".

        Raises
        ------
        CoevoError
            If the name has another ending, or the figure does not show that method.

        Examples
        --------
        >>> result.plot("sizes").save("sizes.png", caption=False, method="cnm")
        """
        file = Location.of(path)
        form = file.name.rpartition(".")[2].lower()
        if form not in _FORMATS:
            raise CoevoError(f"Cannot save {file}: end its name in .{', .'.join(_FORMATS)}.")
        spec = self.spec if method is None else self._of_method(method.lower())
        if not caption:
            spec = {key: value for key, value in spec.items() if key != "title"}
        file.write_bytes(_drawn(spec, form))

    def _of_method(self, method: str) -> dict[str, Any]:
        if method not in self._methods:
            shown = f"It shows {examples(list(self._methods))}." if self._methods else ""
            raise CoevoError(f"This figure has no panel for the method {method!r}. {shown}".strip())
        others = {title for name, title in self._methods.items() if name != method}
        spec = deepcopy(self.spec)
        rows = [row for row in spec["datasets"]["rows"] if row["panel"] not in others]
        spec["datasets"]["rows"] = rows
        if rows:
            spec["columns"] = min(spec["columns"], _columns(spec, rows))
        for note in self._notes:
            if note.get("method") not in (None, method) and "subtitle" in spec["title"]:
                spec["title"]["subtitle"] = _without(spec["title"]["subtitle"], note["text"])
        return spec

    def _repr_html_(self) -> str:
        """An image needs no script, so it shows wherever HTML does."""
        image = base64.b64encode(_drawn(self.spec, "svg")).decode()
        return templates().get_template("figure.html").render(figure=self, image=image)

    def __repr__(self) -> str:
        return "\n".join([f"<Figure: {self.title}>", *self.notes])


def _drawn(spec: dict[str, Any], form: str) -> bytes:
    import vl_convert

    if form == "json":
        return json.dumps(spec).encode()
    if form == "svg":
        return vl_convert.vegalite_to_svg(spec).encode()
    if form == "pdf":
        return vl_convert.vegalite_to_pdf(spec)
    return vl_convert.vegalite_to_png(spec, scale=2)


def _wrapped(texts: list[str]) -> list[str]:
    return [line for text in texts for line in textwrap.wrap(text, _CAPTION_WIDTH)]


def _without(lines: list[str], text: str) -> list[str]:
    """Two notes can have a line in common, so only the whole text is taken out."""
    return "\n".join(lines).replace("\n" + "\n".join(_wrapped([text])), "", 1).split("\n")


def _columns(spec: dict[str, Any], rows: list[Row]) -> int:
    panels = len({row[spec["facet"]["field"]] for row in rows})
    return 2 if panels in (4, 8) else min(_MOST_COLUMNS, panels)


def _laid_out(spec: dict[str, Any], rows: list[Row], choice: Row) -> dict[str, Any]:
    spec = json.loads(json.dumps(spec))
    spec["columns"] = _columns(spec, rows)
    if spec["usermeta"].get("square"):
        spec["spec"]["width"] = spec["spec"]["height"]
    for parameter in spec.get("params", []):
        parameter["value"] = choice[parameter["name"]]
    return spec
