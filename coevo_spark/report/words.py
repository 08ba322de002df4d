"""Numbers and the user's names, as the report writes them."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.communities.methods import METHODS

MISSING = "–"
NO_ANSWER = "no answer"
_LONGEST_NAME = 40
_LONGEST_TEXT = 80
_LONGEST_REASON = 300
# Vega fails on a value that names a member of every JavaScript object.
_RESERVED = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    r"|__\w+__"
)


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def shortened(text: str, most: int = _LONGEST_NAME) -> str:
    text = printable(text[: most + 1])
    return text if len(text) <= most else text[: most - 1] + "…"


def shown_reason(text: str | None) -> str | None:
    return text and shortened(text, _LONGEST_REASON)


def shown_names(names: Iterable[str]) -> dict[str, str]:
    """A short, printable and distinct form of each name."""
    shown: dict[str, str] = {}
    for name in names:
        form = shortened(name) + (" " if _RESERVED.fullmatch(name) else "")
        while form in shown.values():
            form += "′"
        shown[name] = form
    return shown


def shown_texts(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Labels or ids, each short and printable."""
    texts = column.unique()
    forms = [text and shortened(text, _LONGEST_TEXT) for text in texts.to_pylist()]
    return pc.take(pa.array(forms, pa.string()), pc.index_in(column, texts))


def community_name(row: Mapping[str, Any]) -> str:
    return shortened(row["label"], _LONGEST_TEXT) if row["label"] else f"No. {row['community']}"


def method_title(method: str) -> str:
    """Given groups, and a method of another version, go by their stored name."""
    return METHODS[method].title if method in METHODS else shortened(method)


def methods_in_order(methods: Iterable[str]) -> list[str]:
    present = set(methods)
    return [method for method in METHODS if method in present] + sorted(present - set(METHODS))


def set_name(row: Mapping[str, Any]) -> str:
    return f"{row['basis']} ({method_title(row['method'])})"


def pair_name(a: str, b: str) -> str:
    return f"{a} and {b}"


def tie_name(activity: str, state: str) -> str:
    return f"{activity} on {state}"


def moment(time: datetime) -> str:
    return time.isoformat(" ", "minutes").removesuffix(" 00:00")


def number(value: float | None) -> str:
    """Three significant digits, or the whole part if that is longer."""
    if value is None:
        return MISSING
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    if abs(value) < 1e-4:
        return f"{value + 0.0:.2g}"
    value = float(f"{value:.3g}")
    return f"{value:.{2 - math.floor(math.log10(abs(value)))}f}"


def percent(share: float | None) -> str:
    """Only a share of exactly 0 or 1 reads as none or all."""
    if share is None:
        return MISSING
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else number(p)


def excess(low: float | None, high: float | None) -> str:
    """The interval of a share less its chance value."""
    if low is None or high is None:
        return MISSING
    return " to ".join(f"{round(100 * edge, 1) + 0.0:+.1f}" for edge in (low, high)) + " points"


def count_and_share(count: int, share: float | None) -> str:
    return number(count) + ("" if share is None else f" ({percent(share)})")


def quotient(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(items: Iterable[str], most: int = 5) -> str:
    texts = list(items)
    if len(texts) > most:
        texts[most - 1 :] = [f"{len(texts) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(texts[:-1]), *texts[-1:])))
