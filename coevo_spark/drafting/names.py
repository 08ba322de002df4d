"""Short, distinct names for relations and groups."""

import re
from collections.abc import Collection

from coevo_spark.drafting import words

_SUFFIXES = re.compile(
    r"([.](csv|tsv|tab|txt|dat|data|edges|edgelist|el|mtx|json|jsonl|ndjson|parquet|parq|pq|xls\w?"
    r"|ods|dta|feather|arrow|db|sqlite3?|gz|gzip|bz2|xz|zst|lz4|zip))+$",
    re.IGNORECASE,
)
_EMPTY = frozenset(
    ("out", "data", "dataset", "edges", "edge", "edgelist", "list", "export", "part", "sheet")
)
_LONG = 16


def stem(label: str) -> str:
    return _SUFFIXES.sub("", label).strip("-_. ")


def short_names(labels: list[str]) -> list[str]:
    """Without what several start with, as `a2q` for sx-mathoverflow-a2q.txt. Some may be equal."""
    parts = [_parts(label) for label in labels]
    names = []
    for own in parts:
        shared = max((_shared_start(own, other) for other in parts if other != own), default=0)
        rest = own[shared:] if any(map(_is_word, own[shared:])) else own
        name = "_".join(rest)
        if len(name) > _LONG and len(rest) > 2:
            telling = [part for part in rest if words.says(part, words.STATE | words.ACTIVITY)]
            name = [*telling, *filter(_is_word, rest[::-1]), name][0]
        names.append(name if any(map(str.isalpha, name)) else "links")
    return names


def unused(name: str, taken: Collection[str]) -> str:
    tried = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 3))
    return next(each for each in tried if each not in (*taken, "attributes"))


def _parts(label: str) -> list[str]:
    parts = re.split("[-_.]+", stem(label))
    return [part for part in parts if part and part.lower() not in _EMPTY]


def _is_word(part: str) -> bool:
    return len(part) > 2 and part[0].isalpha()


def _shared_start(own: list[str], other: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(own, other, strict=False)) if a != b)
    return next(differing, 0)
