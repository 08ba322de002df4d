"""The figures and the list of communities, as the page's script receives them."""

import base64
import zlib
from typing import Any

import numpy as np
import pyarrow as pa

from coevo_spark.report.charts import THEME
from coevo_spark.report.columns import Row, table_of
from coevo_spark.report.controls import SHARED, first_option, in_words, options, title_of
from coevo_spark.report.data import ReportData
from coevo_spark.report.featured import KEY
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.look_up import LookUp


def payload(data: ReportData, figures: dict[str, FigureSpec], look_up: LookUp | None) -> Row:
    return {
        "theme": THEME,
        "periods": data.time_axis,
        "figures": [_figure(data, name, figure) for name, figure in figures.items()],
        "lookUp": look_up
        and {"communities": _packed(look_up.communities), "members": _packed(look_up.members)},
    }


def _figure(data: ReportData, name: str, figure: FigureSpec) -> Row:
    """A figure of one community takes it from the look-up, and has no menus for that."""
    controls = [] if figure.is_blank else figure.controls
    of_community = "community" in controls
    menus, start = [], dict[str, Any]()
    for control in controls:
        if not (of_community and control in KEY) and (every := options(data, figure, control, {})):
            start[control] = first_option(figure, control, options(data, figure, control, start))
            menus.append(
                {
                    "control": control,
                    "key": control if control in SHARED else f"{name}.{control}",
                    "title": title_of(control),
                    "start": start[control],
                    "options": [_option(figure, control, value) for value in every],
                }
            )
    tables = {"rows": figure.table, "lines": figure.lines, "notes": figure.notes}
    return {
        "name": name,
        "title": figure.title,
        "spec": figure.chart,
        "onlyDrawn": figure.only_drawn,
        "menus": menus,
        "ofCommunity": of_community,
    } | {key: _packed(table_of(rows)) for key, rows in tables.items()}


def _option(figure: FigureSpec, control: str, value: Any) -> Row:
    choice = {control: value}
    label, words = figure.label(control, choice), in_words(figure, control, choice)
    return {"value": value, "label": label, "words": words}


def _packed(table: pa.Table) -> Row:
    columns = {name: _column(table[name]) for name in table.column_names if len(table)}
    return {"count": len(table), "columns": columns}


def _column(column: pa.ChunkedArray) -> Row:
    """Fractions keep all their digits. Other values are stored once, with a code for each row."""
    if pa.types.is_floating(column.type):
        return {"numbers": _zipped(column.to_numpy().astype("<f8"))}
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        return {"values": column.to_pylist()}
    coded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    codes = coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary)))
    return {"values": coded.dictionary.to_pylist(), "codes": _zipped(codes)}


def _zipped(values: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(values.tobytes(), 1)).decode()
