"""Stata's files. A value that has a label is read as that label, as Stata shows it."""

import io
import struct
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from coevo_spark.errors import CoevoError
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.names import Wanted, positions
from coevo_spark.reading.formats.typed import decode_pandas
from coevo_spark.study import Source


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    names = column_names(file, source)
    needed = {key: names[index] for key, index in positions(names, wanted).items()}
    frame = _read(file, lambda data: data.read(columns=list(set(needed.values()))))
    for name, times in frame.select_dtypes("datetime").items():
        if (times.isna() | (times == times.dt.normalize())).all():  # pandas has no bare dates
            frame[name] = _bare_dates(file, name, times)
    ends = [frame[needed[key]] for key in ("src", "dst") if key in needed]
    if any(end.dtype.kind in "iuf" for end in ends):
        for end in (end for end in ends if end.dtype == "category"):
            if not all(str(label).isdigit() for label in end.cat.categories):
                raise CoevoError(
                    f"the ids in {end.name!r} have value labels, and those at the links' other end "
                    "have none. In Stata, give both the same labels, or remove them."
                )
    return decode_pandas(frame, wanted)


def _bare_dates(file: File, name: str, times: Any) -> Any:
    """pandas gives a year or a month as its first day. Stata's own number tells which it is."""
    known = times.dropna().dt
    if (known.day == 1).all():
        stored = _read(file, lambda data: data.read(columns=[name], convert_dates=False))[name]
        months = 12 * (known.year - 1960) + known.month - 1
        for number, form in ((known.year, "%Y"), (months, "%Y-%m")):
            if (stored[times.notna()] == number).all():
                return times.dt.strftime(form)
    return times.dt.date


def column_names(file: File, source: Source) -> list[str]:
    return list(_read(file, lambda data: data.variable_labels()))


def _read(file: File, part: Callable[[Any], Any]) -> Any:
    import pandas as pd

    try:
        with file.open() as stream, pd.read_stata(io.BytesIO(stream.read()), iterator=True) as data:
            return part(data)
    except (ValueError, struct.error) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise CoevoError(
            f"it cannot be read as a Stata file ({cause}). In Stata, save it with export "
            "delimited; add nolabel if different values have one label."
        ) from None
