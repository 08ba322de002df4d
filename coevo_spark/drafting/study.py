"""Puts a whole draft together."""

from dataclasses import dataclass, replace
from pathlib import Path

from coevo_spark.drafting import words
from coevo_spark.drafting.calendar import Calendar, calendar_of
from coevo_spark.drafting.columns import Column
from coevo_spark.drafting.ends import Ends, ranked_ends
from coevo_spark.drafting.inputs import Input, inputs_of
from coevo_spark.drafting.names import short_names, unused
from coevo_spark.drafting.people import People, people_of
from coevo_spark.drafting.relations import Drafted, relations_of
from coevo_spark.drafting.sample import Sample, sample_of
from coevo_spark.drafting.sections import Line, Question, Section
from coevo_spark.errors import CoevoError
from coevo_spark.study import Source

_COMMUNITIES = Section(
    ("communities",),
    [
        Line("methods", ["cnm", "cpm", "leiden"]),
        Line("k", 3, "the clique size of CPM"),
        Line("resolution", "auto", "of Leiden; a higher number gives smaller communities"),
    ],
)
# Keys that say something about one relation, even where several agree in them.
_OWN_KEYS = ("where", "min_links", "until", "until_inclusive", "action", "grant", "revoke")


@dataclass(frozen=True, eq=False)
class _Table:
    name: str
    sample: Sample
    ends: list[Ends]

    @property
    def rank(self) -> tuple[bool, float]:
        return self.ends[0].rank if self.ends else (False, -1)

    @property
    def is_surely_a_log(self) -> bool:
        if not self.ends or not self.ends[0].are_plain:
            return False
        # Beside a column of people, two attributes may well have the same few values.
        has_key = any(column.is_unique for column in self.sample.columns)
        is_few = len(self.ends[0].nodes) < 15
        return self.ends[0].have_roles or not (has_key and is_few)


def draft(paths: list[str], folder: Path, source: Source) -> list[Section]:
    """`folder` is where the study file will be, and `source` has the keys for all files."""
    inputs = inputs_of(paths, folder, source)
    tables = list(map(_table, short_names([found.label for found in inputs]), inputs))
    people = _people(tables)
    others = [table for index, table in enumerate(tables) if index not in people]
    # A database or a workbook has other tables beside its logs.
    strays = [
        table
        for table in others
        if table.sample.input.is_one_of_several and not table.is_surely_a_log
    ]
    strays = strays if len(strays) < len(others) else []
    logs = [
        relations_of(table.name, table.sample, table.ends)
        for table in others
        if table not in strays
    ]
    relations = [relation for log in logs for relation in log]
    is_open = any(
        line.key.startswith("time") and isinstance(line.value, Question)
        for relation in relations
        for line in relation.lines
    )
    calendar = calendar_of([relation.span for relation in relations if relation.span], is_open)
    zone = Line("timezone", "UTC", "of the periods, and of times that have no offset")
    notes = [
        f"{table.sample.input.label!r} is left out: it seems to hold no links." for table in strays
    ]
    top = Section((), [*calendar.lines, zone], notes)
    sections = [top, *_relation_sections(logs)]
    for index, found in people.items():
        _add_people(sections, tables[index].name, found)
    return [*sections, _COMMUNITIES, *_through_time(calendar)]


def _table(name: str, found: Input) -> _Table:
    """Of its columns of lists, at most one can be read: that of the receivers."""
    header = found.header
    likely = sorted(
        header.lists,
        key=lambda each: (not words.says(each, words.RECEIVER), not words.says(each, words.ID)),
    )
    headers = [replace(header, names=[*header.names, each], receivers=each) for each in likely[:3]]
    tables = []
    for tried in (header, *headers):
        try:
            sample = sample_of(replace(found, header=tried), _key)
        except CoevoError:
            if tried is header:
                raise
            continue
        ranked = ranked_ends(sample.columns)
        ranked = [ends for ends in ranked if tried.receivers in (None, ends.dst.name)]
        tables.append(_Table(name, sample, ranked))
    return max(tables, key=lambda table: table.rank)


def _key(columns: list[Column]) -> list[Column]:
    ranked = ranked_ends(columns)
    return [ranked[0].src, ranked[0].dst] if ranked else columns


def _people(tables: list[_Table]) -> dict[int, People]:
    """The tables that hold no links, but ids from those that do."""
    logs = [table for table in tables if table.is_surely_a_log]
    logs = logs or [max(tables, key=lambda table: table.rank)]
    nodes = frozenset().union(*(table.ends[0].nodes for table in logs if table.ends))
    seen = min(len(table.sample) / table.sample.total for table in logs)
    return {
        index: found
        for index, table in enumerate(tables)
        if table not in logs
        and (found := people_of(table.sample, nodes, seen))
        and not _are_both_people(table, nodes, found)
    }


def _are_both_people(table: _Table, nodes: frozenset[str], found: People) -> bool:
    """As in a log whose few senders and receivers differ, but are all known from other logs."""
    if not table.ends or (not table.ends[0].rank[0] and table.ends[0].src.is_numeric):
        return False
    columns = table.ends[0].src, table.ends[0].dst
    if columns[0].is_numeric and (
        found.node.is_unique or any(each.says(words.GROUP) for each in columns)
    ):
        return False  # small numbers match by accident
    return all(2 * len(column.ids & nodes) > len(column.ids) for column in columns)


def _relation_sections(logs: list[list[Drafted]]) -> list[Section]:
    """What the relations of the most divided log have in common goes under [defaults]."""
    divided = max(logs, key=len)
    others = [relation for log in logs if log is not divided for relation in log]
    shared = [
        line
        for line in (divided[0].lines if len(divided) > 1 else ())
        if line.key not in _OWN_KEYS
        and all(line in relation.lines for relation in divided)
        and all(
            line.key in (own.key for own in relation.lines if not own.is_proposal)
            for relation in others
        )
    ]
    sections = (
        [Section(("defaults",), shared, ["These hold for every relation that does not set them."])]
        if shared
        else []
    )
    taken: list[str] = []
    for log in logs:
        for relation in log:
            taken.append(unused(relation.name, taken))
            lines = [line for line in relation.lines if log is not divided or line not in shared]
            sections.append(Section(("relations", taken[-1]), lines, list(relation.notes)))
    return sections


def _add_people(sections: list[Section], name: str, people: People) -> None:
    taken = [section.title[1] for section in sections if len(section.title) > 1]
    groups, attributes = people.groups(name), people.attributes()
    if groups:
        sections.append(Section(("groups", unused(name, taken)), groups.lines))
        if not people.has_more_than(groups):
            return
    file = people.sample.input.label
    if attributes and not any(section.title == ("attributes",) for section in sections):
        sections.append(Section(("attributes",), attributes))
    elif attributes:
        sections[0].notes.append(
            f"The attributes in {file!r} are left out: a study takes one such file."
        )
    elif not groups:
        sections[0].notes.append(f"{file!r} is left out: it holds no links, groups or attributes.")


def _through_time(calendar: Calendar) -> list[Section]:
    if calendar.periods < 2:
        return []
    memory = Line("memory", "4w", "how long a link counts as recent; default: 4 periods", True)
    return [
        Section(("tracking",), [calendar.every()], ["Follows communities through time."]),
        Section(
            ("predictors",), [memory], ["Models of what predicts a link, a tie's end, or leaving."]
        ),
    ]
