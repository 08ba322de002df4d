"""Sorts the given paths into inputs: each is one table, in one file or in a series of them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from coevo_spark.drafting import words
from coevo_spark.drafting.names import stem
from coevo_spark.drafting.sections import Line, Question
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.files import File, find, is_delta_table
from coevo_spark.reading.preview import Header, header_of, tables_in
from coevo_spark.store.locations import Location
from coevo_spark.store.redaction import redact
from coevo_spark.study import Source
from coevo_spark.timeline.patterns import MONTHS

_MONTH = f"(?<![a-z])(?:{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_COUNTER = re.compile(rf"[0-9a-f-]{{16,}}|[0-9]+|{_MONTH}(?![a-z])")
_LAYER = re.compile("(layer|relation|type|kind)[-_ ]?[0-9]")


@dataclass(frozen=True)
class Input:
    label: str
    """What it is called: a file's or a table's name."""
    path: str | Question
    files: list[File]
    header: Header
    source: Source

    @property
    def is_one_of_several(self) -> bool:
        """Whether it is a table or sheet that the user did not ask for by name."""
        return self.label in (self.source.table, self.source.sheet)

    def lines(self, names_key: str = "columns") -> list[Line]:
        """The keys that say where its rows are."""
        count = f"{len(self.files)} files with the same" if len(self.files) > 1 else "its"
        lines = [Line("path", self.path, f"{count} columns: {examples(self.header.names, 15)}")]
        chosen = self.source.model_dump(include={"sheet", "table"}, exclude_none=True)
        lines += [Line(key, value) for key, value in chosen.items()]
        if self.source.encoding != "utf-8":
            lines.append(Line("encoding", self.source.encoding))
        if not self.header.is_in_file:
            lines.append(Line(names_key, self.header.names, "the file has no header"))
        return lines


def inputs_of(paths: list[str], folder: Path, source: Source) -> list[Input]:
    """`folder` is that of the study file, where relative paths start."""
    inputs: list[Input] = []
    singles: list[Input] = []
    for path in dict.fromkeys(paths):
        place = Location.of(path)
        found = find(place)
        if is_delta_table(place):
            found = [file for file in found if file.format == "parquet"]
        each = [entry for file in found for entry in _tables(file, folder, source)]
        if not place.is_file() and (is_delta_table(place) or _are_one_table(each)):
            label = re.sub(r"\[.*?\]|[*?]", "", place.name)
            label = label if stem(label) else place.parent.name
            shown = redact(path) if place.uri else _relative(place, folder)
            inputs.append(replace(each[0], label=label, path=shown, files=found))
        else:
            singles += each
    series = defaultdict(list)
    for single in singles:
        series[_series_key(single)].append(single)
    return [*(_joined(members, folder) for members in series.values()), *inputs]


def _tables(file: File, folder: Path, source: Source) -> Iterator[Input]:
    path = _relative(file.place, folder)
    for name, keys in tables_in(file, source).items():
        yield Input(name or file.place.name, path, [file], header_of(file, keys), keys)


def _are_one_table(found: list[Input]) -> bool:
    """A folder is one log, unless its files differ in columns or are named for relations."""
    kinds = words.STATE | words.ACTIVITY
    named = {frozenset(words.words_of(stem(each.label)) & kinds) for each in found}
    return len({_shape(each) for each in found}) == 1 and len(named) == 1


def _shape(found: Input) -> tuple[object, ...]:
    # A JSON record leaves out what it has no value for.
    names = None if found.files[0].format == "json" else frozenset(found.header.names)
    return names, found.source.sheet, found.source.table


def _series_key(found: Input) -> tuple[object, ...]:
    """Equal for files that differ only in a number or a date, such as week1.csv and week2.csv."""
    path = found.files[0].place.path.lower()
    if _LAYER.search(found.files[0].place.name.lower()):
        return path, _shape(found)
    return _COUNTER.sub("#", re.sub(r" ?\([0-9]+\)", "", path)), _shape(found)


def _joined(members: list[Input], folder: Path) -> Input:
    first = members[0]
    if len(members) == 1:
        return first
    files = [member.files[0] for member in members]
    paths = [str(file.place) for file in files]
    label = first.label
    if label == first.files[0].place.name:
        label = _COUNTER.sub("", re.sub(r" ?\([0-9]+\)", "", label.lower()))
        label = label if any(map(str.isalpha, stem(label))) else first.files[0].place.parent.name
    for pattern in _patterns(paths):
        place = Location.of(pattern)
        try:
            found = find(place)
        except CoevoError:
            continue
        if {str(file) for file in found} == set(paths):
            return replace(first, label=label, path=_relative(place, folder), files=found)
    question = Question(
        f"No pattern matches just these {len(files)} files ({examples(paths)}). Move them into a "
        "folder of their own. What is its path?"
    )
    return replace(first, label=label, path=question, files=files)


def _patterns(paths: list[str]) -> Iterator[str]:
    """From the widest, which also takes next week's file, to the narrowest."""
    parts = [path.split("/") for path in paths]
    levels = [sorted(set(names)) for names in zip(*parts, strict=False)]
    for middle in ("*", "[0-9]*", None):
        yield "/".join(_pattern(names, middle) for names in levels)


def _pattern(names: list[str], middle: str | None) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[*?\[]", r"[\g<0>]", text)

    if len(names) == 1:
        return escaped(names[0])
    if middle is None and len(set(map(len, names))) == 1:
        letters = ("".join(sorted(set(place))) for place in zip(*names, strict=True))
        return "".join(escaped(each) if len(each) == 1 else f"[{each}]" for each in letters)
    start = _common_start(names).rstrip("0123456789")
    end = _common_start([name[len(start) :][::-1] for name in names])[::-1]
    return escaped(start) + (middle or "*") + escaped(end.lstrip("0123456789"))


def _common_start(names: list[str]) -> str:
    places = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in places)


def _relative(place: Location, folder: Path) -> str:
    return redact(str(place)) if place.uri else os.path.relpath(place.path, folder)
