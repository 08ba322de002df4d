"""Matches the columns that a study names to those that a source has."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

from coevo_spark.errors import CoevoError, examples

Wanted = dict[str, str]
"""Column names as the study gives them, by the key that gives them."""

ID_KEYS = ("src", "dst", "node")
TEXT_KEYS = (*ID_KEYS, "group")
"""The keys whose columns hold ids or labels, which are text even where they look like numbers."""

LINE = "line"
"""The column in which a decoder hands on a line that does not split into the header's fields."""

FILE = "file"
"""The column with the index of a row's file among its source's files."""


@lru_cache(4096)
def plain(name: str) -> str:
    """A name without what people vary: case, spaces, dashes, quotes and a leading #."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\ufeff]+", "", name).strip("\"'").lstrip("#%")


def holds_all(names: Sequence[str], wanted: Wanted) -> bool:
    return {plain(name) for name in wanted.values()} <= {plain(name) for name in names}


def positions(names: Sequence[str], wanted: Wanted, advice: str = "") -> dict[str, int]:
    """Where each wanted column is. An exact name wins over one that differs in case or spaces."""
    found, missing = {}, []
    for key, name in wanted.items():
        exact = [index for index, other in enumerate(names) if other == name]
        places = exact or [
            index for index, other in enumerate(names) if plain(other) == plain(name)
        ]
        if len(places) > 1:
            alike = examples(names[index] for index in places)
            raise CoevoError(
                f"{len(places)} columns could be {name!r} ({alike})."
                " Rename one of them in the source."
            )
        if places:
            found[key] = places[0]
        else:
            near = get_close_matches(name, names, n=1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            missing.append(f"{name!r} (key {key.partition('_')[0]}{hint})")
    if missing:
        raise CoevoError(
            f"there is no column {', '.join(missing)}. "
            f"The columns are {examples(names, 30) or 'none'}.{advice}"
        )
    return found
