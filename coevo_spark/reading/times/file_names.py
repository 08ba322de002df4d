"""The time in a file's name, for `time = "file"`."""

import re

from coevo_spark.errors import CoevoError, examples

_YEAR, _SMALL = "((?:1[5-9]|2[01])[0-9]{2})", "([0-9]{1,2})"
_MONTH = "(?<![a-z])((?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})"
_GAP, _TWO = "[-_. /]", "([0-9]{2})"
_CLOCK = f"[-_ T]{_TWO}[-_.:h]?{_TWO}"
# What a name may hold, the most exact first, and how a column would write it.
_FORMS = {
    f"{_YEAR}{_GAP}?{_TWO}{_GAP}?{_TWO}{_CLOCK}[-_.:]?{_TWO}(Z?)": "{}-{}-{}T{}:{}:{}{}",
    f"{_YEAR}{_GAP}?{_TWO}{_GAP}?{_TWO}{_CLOCK}": "{}-{}-{}T{}:{}:00",
    f"{_YEAR}{_GAP}?{_TWO}{_GAP}?{_TWO}T{_TWO}": "{}-{}-{}T{}:00:00",
    f"{_YEAR}(0[1-9]|1[0-2])([0-3][0-9])": "{}-{}-{}",
    f"{_YEAR}{_GAP}{_SMALL}{_GAP}{_SMALL}": "{}-{:0>2}-{:0>2}",
    f"{_SMALL}{_GAP}{_SMALL}{_GAP}{_YEAR}": "{}/{}/{}",
    f"{_SMALL}{_GAP}?{_MONTH}{_GAP}?{_YEAR}": "{} {} {}",
    f"{_MONTH}{_GAP}?{_SMALL}{_GAP}{_YEAR}": "{1} {0} {2}",
    f"{_MONTH}{_GAP}?{_YEAR}": "{} {}",
    f"{_YEAR}{_GAP}?{_MONTH}": "{1} {0}",
    f"{_YEAR}{_GAP}(0[1-9]|1[0-2])": "{}-{}",
    f"(?<![a-z])(0[1-9]|1[0-2]){_GAP}{_YEAR}": "{1}-{0}",
}


def times_in_names(paths: list[str]) -> list[str]:
    """Each file's time as text. It is in the name or, if that has no digit, in its folders."""
    stems = [re.sub(r"(?:[.][a-zA-Z][a-zA-Z0-9]*)+$", "", path).split("/") for path in paths]
    # The number of an engine's part is no time.
    names = [re.sub("^part-[0-9].*", "", parts[-1]) for parts in stems]
    if times := _dates(names) or _numbers(names):
        return times
    if not any(re.search("[0-9]", name) for name in names):
        # Three folders can be a year, a month and a day.
        for depth, find in ((1, _dates), (3, _dates), (1, _numbers)):
            if times := find(["/".join(parts[-1 - depth : -1]) for parts in stems]):
                return times
    raise CoevoError(
        f'there is no column "file", and the names {examples(parts[-1] for parts in stems)} do not '
        "each hold one date or number. Name the files like ties_2006-03-01.csv or wave3.csv, and "
        "let path match only those."
    )


def _dates(names: list[str]) -> list[str] | None:
    for pattern, form in _FORMS.items():
        found = [re.findall(f"(?<![0-9]){pattern}(?![0-9])", name, re.I) for name in names]
        if all(found):
            is_clear = all(len(dates) == 1 for dates in found)
            return [form.format(*dates[0]) for dates in found] if is_clear else None
    return None


def _numbers(names: list[str]) -> list[str] | None:
    """The only number in each name, or the only one that differs between them."""
    found = [re.findall("[0-9]+", name) for name in names]
    if len(set(map(len, found))) > 1:
        return None
    places = [list(numbers) for numbers in zip(*found, strict=True)]
    places = [numbers for numbers in places if len(set(numbers)) > 1] or places
    return places[0] if len(places) == 1 else None
