"""From a relation's raw rows to its links, with every row accounted for."""

import operator
from ast import literal_eval
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction

BEFORE_ALL = datetime.min.replace(tzinfo=UTC)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
TICKS_PER_SECOND = {"epoch_s": 1, "epoch_ms": 10**3, "epoch_us": 10**6, "epoch_ns": 10**9}
COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "=": operator.eq}
ACCOUNTS = ("read", "filtered", "bad", "self_links", "outside_window", "kept")


class BadRow(Exception):
    pass


@dataclass(frozen=True)
class Link:
    src: str
    dst: str
    time: datetime  # in UTC, as are all instants here; BEFORE_ALL if empty
    time_end: datetime  # a bare date or year lasts longer than a microsecond
    weight: int | Fraction
    until: datetime | None
    revokes: bool


@dataclass
class Relation:
    name: str
    options: dict
    links: list[Link] = field(default_factory=list)
    account: Counter = field(default_factory=Counter)

    @property
    def is_state(self):
        return self.options["kind"] == "state"

    @property
    def directed(self):
        return self.options.get("directed", True)

    @property
    def detect(self):
        return self.options.get("detect", True)

    @property
    def min_links(self):
        return self.options.get("min_links", 1 if self.is_state else 5)

    def pair(self, link):
        return (link.src, link.dst) if self.directed else unordered(link.src, link.dst)


def unordered(a, b):
    return min(a, b), max(a, b)


def node_id(value):
    return "" if value is None else str(value).strip(" ")


def instant(moment, zone):
    """A date or a datetime in UTC. With no offset it is read on the zone's wall clock."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
    return moment.astimezone(UTC)


def wall_clock(moment, zone):
    return instant(moment, zone).astimezone(zone).replace(tzinfo=None, fold=0)


def time_span(value, time_format, zone):
    """The instants at which a raw time begins and ends."""
    if value is None or isinstance(value, str):
        raise BadRow
    if time_format == "year":
        return instant(date(value, 1, 1), zone), instant(date(value + 1, 1, 1), zone)
    if time_format in TICKS_PER_SECOND:
        value = EPOCH + MICROSECOND * (value * 10**6 // TICKS_PER_SECOND[time_format])
    if isinstance(value, datetime):
        return instant(value, zone), instant(value, zone) + MICROSECOND
    return instant(value, zone), instant(value + timedelta(days=1), zone)


def passes(row, where):
    """Only filters of the form `column operator literal` are understood."""
    column, comparison, literal = where.split(" ", 2)
    return row[column] is not None and COMPARISONS[comparison](row[column], literal_eval(literal))


def read_link(row, options, zone):
    src = node_id(row[options.get("src", "src")])
    dst = node_id(row[options.get("dst", "dst")])
    if not src or not dst:
        raise BadRow

    time_format = options.get("time_format")
    time_column = options.get("time", "time")
    if options["kind"] == "state" and (time_column is False or row[time_column] is None):
        span = BEFORE_ALL, BEFORE_ALL
    else:
        span = time_span(row[time_column], time_format, zone)

    weight = 1
    if "weight" in options:
        amount = row[options["weight"]]
        if amount is None or isinstance(amount, str) or amount < 0:
            raise BadRow
        weight = Fraction(str(amount))

    until = None
    if "until" in options and row[options["until"]] is not None:
        until, past_until = time_span(row[options["until"]], time_format, zone)
        is_inclusive = options.get("until_inclusive")
        if past_until <= span[0] if is_inclusive else until < span[0]:
            raise BadRow
        until = past_until if is_inclusive else until

    revokes = False
    if "action" in options:
        action = row[options["action"]]
        revokes = action in options.get("revoke", ["leave"])
        if not revokes and action not in options.get("grant", ["join"]):
            raise BadRow

    return Link(src, dst, *span, weight, until, revokes)


def read_relation(name, options, rows, zone):
    """All but the window's part of the account, since the window depends on these links."""
    relation = Relation(name, options)
    for row in rows:
        relation.account["read"] += 1
        if "where" in options and not passes(row, options["where"]):
            relation.account["filtered"] += 1
            continue
        try:
            link = read_link(row, options, zone)
        except BadRow:
            relation.account["bad"] += 1
            continue
        if link.src == link.dst:
            relation.account["self_links"] += 1
        else:
            relation.links.append(link)
    return relation


def keep_inside(relation, window):
    kept = [
        link
        for link in relation.links
        if link.time < window.end and (relation.is_state or link.time >= window.start)
    ]
    relation.account["outside_window"] = len(relation.links) - len(kept)
    relation.account["kept"] = len(kept)
    relation.links = kept
