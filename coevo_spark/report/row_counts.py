"""The rows that were left out. The rows of a source that relations share count once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from coevo_spark.report.words import counted, listed, number, percent

Info = Mapping[str, Any]

LEFT_OUT = {
    "filtered": "filtered by where",
    "bad": "unreadable",
    "self_links": "self-links",
    "repeated": "repeated",
    "outside_window": "outside the window",
}
_NOUNS = {
    "filtered": ("row that a filter rejects", "rows that a filter rejects"),
    "bad": ("unreadable row", "unreadable rows"),
    "self_links": ("self-link", "self-links"),
    "repeated": ("repeated row", "repeated rows"),
    "outside_window": ("row outside the window", "rows outside the window"),
}


def count_keys(counts: Iterable[Mapping[str, int]]) -> list[str]:
    """The columns of a table of row counts. A source has only the counts that apply to it."""
    keys = dict.fromkeys(key for of_source in counts for key in of_source)
    return sorted(keys, key=lambda key: key == "kept")


def left_out_counts(info: Info) -> tuple[dict[str, int], int]:
    """By cause; and the count of all rows read."""
    rows, shared = info["rows"], _shared_sources(info)
    sharing = {name for source in shared for name in source["relations"]}
    alone = [counts for name, counts in rows.items() if name not in sharing]
    read = sum(counts["read"] for counts in (*alone, *shared))
    totals = {key: sum(counts.get(key, 0) for counts in rows.values()) for key in LEFT_OUT}
    totals["filtered"] = sum(counts["filtered"] for counts in alone)
    totals["filtered"] += sum(source["unused"] or 0 for source in shared)
    return totals, read


def left_out_sentences(info: Info, names: Mapping[str, str]) -> list[str]:
    """`info` is run.json, and `names` gives each source's shown name."""
    rows, shared = info["rows"], _shared_sources(info)
    totals, read = left_out_counts(info)
    about_sharing = sharing_sentences(info, names)
    parts = listed(counted(count, *_NOUNS[key]) for key, count in totals.items() if count)
    if not parts:
        is_known = all(source["unused"] is not None for source in shared)
        return ["No row was left out.", *about_sharing] if is_known else about_sharing
    share = f", or {percent(sum(totals.values()) / read)} of all rows read"
    is_exact = all(_counts_each_row_once(source, rows) for source in shared)
    return [f"The run left out {parts}{share if is_exact else ''}.", *about_sharing]


def sharing_sentences(info: Info, names: Mapping[str, str]) -> list[str]:
    sentences = []
    for source in _shared_sources(info):
        who = listed(names[name] for name in source["relations"])
        rows, unused = counted(source["read"], "row"), source["unused"]
        if unused is None:
            sentences.append(
                f"Each of {who} filters {rows}. What one passes over, another may use; this "
                "folder does not record how many none used."
            )
        else:
            used = f"{number(unused)} pass no filter" if unused else "each passes some filter"
            sentences.append(f"One source of {rows} is shared by {who}; {used}.")
    return sentences


def _shared_sources(info: Info) -> list[dict[str, Any]]:
    """A folder from before `shared_sources` shows who reads one path, but not what is unused."""
    if "shared_sources" in info:
        return [
            source for source in info["shared_sources"] if info["rows"].keys() & source["relations"]
        ]
    readers = defaultdict(list)
    for name, counts in info["rows"].items():
        relation = info["study"]["relations"][name]
        readers[relation["path"], relation["table"], counts["read"]].append(name)
    return [
        {"relations": names, "read": read, "unused": None}
        for (*_, read), names in readers.items()
        if len(names) > 1 and any(info["rows"][name]["filtered"] for name in names)
    ]


def _counts_each_row_once(source: Info, rows: Info) -> bool:
    """Where filters overlap, a row that one relation drops may be kept by another."""
    if source["unused"] is None:
        return False
    readers = [rows[name] for name in source["relations"] if name in rows]
    passed = sum(counts["read"] - counts["filtered"] for counts in readers)
    dropped = passed - sum(counts["kept"] for counts in readers)
    return not dropped or passed <= source["read"] - source["unused"]
