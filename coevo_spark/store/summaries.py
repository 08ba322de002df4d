"""Summary tables as CSV for spreadsheets."""

import csv
import io

import numpy as np
import pyarrow as pa

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(table: pa.Table, keys: list[str]) -> bytes:
    table = table.sort_by([(key, "ascending") for key in keys])
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table.column_names)
    writer.writerows(zip(*map(_cells, table.columns), strict=True))
    return text.getvalue().encode()


def _cells(column: pa.ChunkedArray) -> np.ndarray:
    """Each distinct value is formatted once."""
    encoded = column.combine_chunks().dictionary_encode("encode")
    texts = ["" if value is None else str(_cell(value)) for value in encoded.dictionary.to_pylist()]
    return np.array(texts, object)[encoded.indices.to_numpy()]


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # The last digits depend on the order of summing, which would make equal runs differ.
        return float(f"{value:.12g}") + 0.0
    if isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    ):
        return f"'{value}"
    return value
