"""The time in a file's name, for `time = "file"`."""

import re

from coevo_spark.errors import CoevoError, examples

_YEAR, _SMALL = "((?:1[5-9]|2[01])[0-9]{2})", "([0-9]{1,2})"
_MONTH = (
    "(?<![a-z])(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_GAP, _TWO = "[-_. /]", "([0-9]{2})"
_DAY = f"{_YEAR}{_GAP}?{_TWO}{_GAP}?{_TWO}"
_CLOCK = f"[-_ T]{_TWO}[-_.:h]?{_TWO}"
_ZONE = "(Z(?![a-z])|[+][0-9]{2}:?[0-9]{2}|(?<=:[0-9]{2})-[0-9]{2}:?[0-9]{2}|)"
_WHOLE_DATE = f"(?<![0-9]){_YEAR}{_GAP}?(?:0[1-9]|1[0-2]){_GAP}?[0-3][0-9](?![0-9])"
# What a name may hold, the most exact first, and how a column would write it.
_FORMS = {
    f"{_DAY}{_CLOCK}[-_.:]?{_TWO}{_ZONE}": "{}-{}-{}T{}:{}:{}{}",
    f"{_DAY}{_CLOCK}{_ZONE}": "{}-{}-{}T{}:{}:00{}",
    f"{_DAY}T{_TWO}": "{}-{}-{}T{}:00:00",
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
    if all(re.search("[-_ ]00[0-9]{2}$", name) for name in names) and _dates(
        [name[:-5] for name in names]
    ):
        names = [name[:-5] for name in names]  # numbered parts, and not minutes past midnight
    found = [_dates(names) or _numbers(names)]
    if len(set(names)) == 1 or not any(re.search("[0-9]", name) for name in names):
        # Three folders can be a year, a month and a day.
        found += [
            find(["/".join(parts[-1 - depth : -1]) for parts in stems])
            for depth, find in ((1, _dates), (3, _dates), (1, _numbers))
        ]
    # One time for files whose other numbers differ is that of an export or a version.
    numbers = {
        tuple(re.findall("[0-9]+", "/".join([*parts[:-1], name])))
        for parts, name in zip(stems, names, strict=True)
    }
    for times in filter(None, found):
        if len(set(times)) > 1 or len(numbers) == 1:
            return times
    raise CoevoError(
        f'there is no column "file", and the names {examples(parts[-1] for parts in stems)} do not '
        "each hold one date or number. Name the files like ties_2006-03-01.csv or wave3.csv, and "
        "let path match only those."
    )


def _dates(names: list[str]) -> list[str] | None:
    if any(len(re.findall(_WHOLE_DATE, name)) > 1 for name in names):
        return None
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
