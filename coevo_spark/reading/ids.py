"""How a value becomes a node's id, for `run` and for the functions on pandas frames alike.

A value first becomes the text that a CSV file would hold, its cell. Most cells are their own id;
`ids_of` gives the ids of those that match UNUSUAL. Nothing here needs Spark.
"""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.errors import CoevoError, examples

if TYPE_CHECKING:
    import pandas as pd

SPACES = " \t\u00a0"
NO_ID = ("", "\\N")
_LISTS = (list, tuple, set, frozenset, np.ndarray)

# What is left of an id that a spreadsheet or a float has rounded, or failed to compute.
_DAMAGED = (
    "-?[0-9](?:[.,][0-9]+)?E[+][0-9]+|-?[0-9][.][0-9]+e[+][0-9]+"
    "|#(?:N/A|REF!|VALUE!|NAME[?]|NUM!|DIV/0!)|#{4,}"
)
# R writes 100000 as 1e+05.
_ROUND = "[1-9]e[+](?:0[5-9]|1[0-4])"
_POINT_ZERO = "-?[0-9]{1,15}[.]0+"
_THOUSANDS = ",'\u00a0\u202f\u2019"

# These patterns mean the same to Arrow, Sail and Java.
FORMATTED = f"^[{SPACES}]*(?:{_POINT_ZERO}|[0-9]{{1,3}}(?:[.{_THOUSANDS}][0-9]{{3}})+)[{SPACES}]*$"
"""A whole number with more than its digits. Its id depends on the rest of its column."""
UNUSUAL = rf"[^ -~]|^ | $|^(?:|\\N|{_DAMAGED}|{_ROUND})$|{FORMATTED}"
"""A cell that may not be its own id."""
PADDED = "^0[0-9]+$"

# With this many ids, a pattern is no accident.
_SEVERAL = 3


@dataclass(frozen=True)
class Cells:
    """A column's distinct cells: all of them if one is FORMATTED, else at least the UNUSUAL."""

    texts: pa.Array
    error: Callable[[str], CoevoError]
    """Makes an error that names the column from its cause."""
    semicolons: bool = False
    """Whether it is from a file with semicolons, in which a point may stand between thousands."""
    several_files: bool = False


def value_text(value: Any) -> str:
    """A Python value as a clean text file would hold it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        is_exact = abs(float(value)) < _exact_below(type(value))
        return str(int(value)) if is_exact else f"{value:.16E}"
    if isinstance(value, Decimal) and value.is_finite():
        return str(int(value)) if value == int(value) else f"{value:f}"
    return value.decode() if isinstance(value, bytes) else str(value)


def cell_texts(column: "pa.Array | pa.ChunkedArray | pd.Series") -> pa.Array | pa.ChunkedArray:
    """`value_text` for a column of ids. NaN becomes null, and floats must be whole numbers."""
    try:
        is_arrow = isinstance(column, pa.Array | pa.ChunkedArray)
        array = column if is_arrow else from_pandas(column, _id_text)
        if isinstance(array, pa.ChunkedArray):
            return pa.chunked_array(map(_array_texts, array.chunks), pa.string())
        return _array_texts(array)
    except (pa.ArrowException, UnicodeError) as error:
        raise _not_ids(error) from None


def from_pandas(
    column: "pd.Series", text_of: Callable[[Any], str] = value_text
) -> pa.Array | pa.ChunkedArray:
    """Python objects become text, since Arrow would take their type from the first of them."""
    from pandas.api.types import infer_dtype

    if column.dtype.name.startswith("Sparse"):
        column = column.sparse.to_dense()
    is_mixed = column.dtype.name == "category" and column.cat.categories.dtype == object
    if is_mixed or column.dtype.name.startswith("period"):
        column = column.astype(object)
    if column.dtype != object or infer_dtype(column, skipna=True) == "string":
        return pa.array(column, from_pandas=True)
    if any(isinstance(value, (*_LISTS, dict)) for value in column):
        raise holds_lists(str(column.name))
    values = zip(column, column.isna(), strict=True)
    return pa.array([None if empty else text_of(value) for value, empty in values], pa.string())


def flattened(values: list[Any]) -> tuple[list[Any], list[int] | None]:
    """The items of the values that are lists, and the index of each; None if there is no list."""
    if not any(issubclass(kind, _LISTS) for kind in set(map(type, values))):
        return values, None
    lists = [value if isinstance(value, _LISTS) else [value] for value in values]
    rows = [index for index, items in enumerate(lists) for _ in items]
    return [item for items in lists for item in items], rows


def holds_lists(name: str) -> CoevoError:
    return CoevoError(f"the column {name!r} holds lists or objects. Give each link its own row.")


def ids_of(columns: Sequence[Cells]) -> list[pa.Array]:
    """Each cell's id, or null if it has none. `columns` are all that name the same nodes."""
    found = _without_thousands([_tidied(column) for column in columns], columns)
    kept = _meant_point_zeros(found, columns)
    return [
        pc.if_else(
            pc.and_not(_matches(ids, _POINT_ZERO), pc.is_in(ids, kept)), _without_zeros(ids), ids
        )
        for ids in found
    ]


def composed(text: str) -> str:
    """Unicode's NFC form, in which é is one character however it was saved."""
    return unicodedata.normalize("NFC", text)


def without_case(ids: pa.Array) -> pa.Array:
    """The form in which ids are equal if they differ only in case."""
    return _beyond_ascii(pc.ascii_lower(ids), lambda text: composed(text.casefold()))


def refuse_lost_zeros(ids: "pd.DataFrame", describe: Callable[[Any], str]) -> None:
    """Stops where some columns write 007, and the others only ever 7.

    `ids` has the distinct pairs of `column` and `node`, for all ids that are digits.
    """
    padded = ids[ids.node.str.match(PADDED)]
    bare = dict(zip(padded.node.str.replace("^0+(?=.)", "", regex=True), padded.index, strict=True))
    is_intact = ids["column"].isin(padded["column"])
    twins = ids[ids.node.isin(bare)]
    if twins.empty or is_intact[twins.index].any():
        return
    lengths = ids.node.str.len()
    widths = lengths[is_intact].unique()
    has_one_width = len(widths) == 1 and ids.node[lengths == widths[0]].nunique() >= _SEVERAL
    if has_one_width or twins.node.nunique() >= _SEVERAL:
        column = twins["column"].min()
        lost = sorted(twins.node[twins["column"] == column])
        whole = padded.loc[[bare[node] for node in lost[:_SEVERAL]]]
        raise CoevoError(
            f"Ids have lost their leading zeros: {describe(column)} has {examples(lost)} where "
            f"{describe(whole['column'].iloc[0])} has {examples(whole.node)}. Export the column "
            "again as text, or write the ids without zeros everywhere."
        )


def _id_text(value: Any) -> str:
    if isinstance(value, float | np.floating) and not float(value).is_integer():
        raise CoevoError(
            f"the id {value} is a float that is not a whole number. Check that this column holds "
            "the ids, and if so read or store it as text."
        )
    return value_text(value)


def _exact_below(kind: Any) -> int:
    """From here on, two integers round to one float."""
    return int(2 ** (np.finfo(kind).nmant + 1))


def _array_texts(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        return _array_texts(array.dictionary_decode())
    if pa.types.is_floating(array.type):
        values = array.to_numpy(zero_copy_only=False)
        is_whole = (values == np.floor(values)) & (np.abs(values) < _exact_below(values.dtype))
        digits = pa.array(np.where(is_whole, values, 0).astype(np.int64), mask=~is_whole)
        others = ~(np.isnan(values) | is_whole)
        texts = pa.array([_id_text(value) for value in values[others]], pa.string())
        return pc.replace_with_mask(digits.cast(pa.string()), pa.array(others), texts)
    if pa.types.is_decimal(array.type) or isinstance(array.type, pa.BaseExtensionType):
        values = array.to_pylist()
        return pa.array([None if cell is None else value_text(cell) for cell in values], "string")
    return array.cast(pa.string())


def _not_ids(reason: object) -> CoevoError:
    return CoevoError(
        f"its values cannot be read as ids ({reason}). Use a column of UTF-8 text or of integers."
    )


def _tidied(column: Cells) -> pa.Array:
    ids = pc.utf8_trim(column.texts, SPACES)
    ids = pc.if_else(pc.is_in(ids, pa.array(NO_ID)), None, ids)
    if damaged := sorted(ids.filter(_matches(ids, _DAMAGED)).to_pylist()):
        raise column.error(
            f"has {len(damaged):,} ids that a spreadsheet or a floating-point type has damaged "
            f"({examples(damaged)}). They cannot be told apart any more: "
            "export the column again, as text."
        )
    ids = _replaced(ids, _matches(ids, _ROUND), lambda text: str(int(float(text))))
    return _beyond_ascii(ids, composed)


def _without_thousands(found: list[pa.Array], columns: Sequence[Cells]) -> list[pa.Array]:
    """A number loses its marks, in every column, if one whole column is written so."""
    numbers = [pa.array([], pa.string())]
    for ids, column in zip(found, columns, strict=True):
        marks = f"[{_THOUSANDS}{'.' * column.semicolons}]"
        fitting = ids.filter(_matches(ids, f"[1-9][0-9]{{0,2}}(?:{marks}[0-9]{{3}})*|0"))
        if len(fitting) == len(ids) - ids.null_count:
            numbers.append(fitting)
    marked = pa.concat_arrays(numbers)
    return [
        pc.if_else(pc.is_in(ids, marked), pc.replace_substring_regex(ids, "[^0-9]", ""), ids)
        for ids in found
    ]


def _meant_point_zeros(found: list[pa.Array], columns: Sequence[Cells]) -> pa.Array:
    """The ids like 7.0 that are no trace of a float: in one column they stand beside 7.5 or 7.

    But exports that were put together write several whole numbers in both ways.
    """
    beside_fractions, twins = set(), set()
    for ids, column in zip(found, columns, strict=True):
        dotted = ids.filter(_matches(ids, _POINT_ZERO))
        if pc.any(_matches(ids, "-?[0-9]+[.][0-9]*[1-9][0-9]*")).as_py():
            beside_fractions.update(dotted.to_pylist())
        elif not column.several_files:
            twins.update(dotted.filter(pc.is_in(_without_zeros(dotted), ids)).to_pylist())
    meant = beside_fractions | (twins if len(twins) < _SEVERAL else set())
    return pa.array(list(meant), pa.string())


def _without_zeros(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(ids, "[.]0+$", "")


def _matches(ids: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(ids, f"^(?:{pattern})$").fill_null(False)


def _beyond_ascii(ids: pa.Array, change: Callable[[str], str]) -> pa.Array:
    return _replaced(ids, pc.invert(pc.string_is_ascii(ids)).fill_null(False), change)


def _replaced(ids: pa.Array, chosen: pa.Array, change: Callable[[str], str]) -> pa.Array:
    changed = pa.array([change(text) for text in ids.filter(chosen).to_pylist()], pa.string())
    return pc.replace_with_mask(ids, chosen, changed)
