"""Every case and control of the five outcomes with its terms, by reading the whole log each time.

Times are in minutes from the window's start, and a period is a day.
"""

import math
from dataclasses import dataclass, field

DAY = 1440


@dataclass
class Relation:
    rows: list[tuple]
    """An activity's src, dst, time and weight; or a state's src, dst, time and until or action."""
    kind: str = "activity"
    """Or "until" or "action"."""
    directed: bool = True
    has_bare_dates: bool = False
    resolution: int = 0

    def ways(self, src, dst):
        return [(src, dst)] if self.directed else [(src, dst), (dst, src)]

    def live(self, is_past):
        """The state's ties after all that has a stamp for which `is_past` holds."""
        if self.kind == "until":
            return {
                way
                for src, dst, time, until in self.rows
                for way in self.ways(src, dst)
                if is_past(time) and not (until is not None and is_past(until))
            }
        last = {}
        for src, dst, time, action in sorted(self.rows, key=lambda row: row[2:]):
            if is_past(time):
                last |= dict.fromkeys(self.ways(src, dst), action)
        return {way for way, action in last.items() if action == "grant"}

    def is_known(self, stamp, time):
        return stamp + DAY <= time if self.has_bare_dates else stamp < time

    def stamps(self):
        ends = {row[3] for row in self.rows if self.kind == "until"}
        return sorted(({row[2] for row in self.rows} | ends) - {None})


@dataclass
class Log:
    relations: dict[str, Relation]
    days: int
    memory: int
    silence: int
    stays: list[tuple]
    """group, node, time, until"""
    attributes: dict[str, tuple]
    """By person: a category and a number."""
    all_compete: bool = False
    _links: dict = field(default_factory=dict)

    @property
    def people(self):
        ends = {end for one in self.relations.values() for row in one.rows for end in row[:2]}
        return sorted(ends | set(self.attributes) | {stay[1] for stay in self.stays})

    def links(self, name, time, with_snapshot=False):
        """src, dst, weight: the recent links or live ties. Undirected ones are there both ways."""
        relation, key = self.relations[name], (name, time, with_snapshot)
        if key in self._links:
            return self._links[key]
        # Terms that are taken one snapshot earlier include that snapshot's own instant.
        time += 0.5 * (with_snapshot and not relation.has_bare_dates)
        if relation.kind == "activity":
            found = [
                (*way, weight)
                for src, dst, stamp, weight in relation.rows
                for way in relation.ways(src, dst)
                if relation.is_known(stamp, time)
                and not relation.is_known(stamp, time - self.memory)
            ]
        else:
            found = [(*way, 1) for way in relation.live(lambda one: relation.is_known(one, time))]
        return self._links.setdefault(key, found)

    def partners(self, name, person, *when):
        pairs = [link[:2] for link in self.links(name, *when) if person in link[:2]]
        return {end for pair in pairs for end in pair} - {person}

    def attribute_terms(self, person):
        numbers = [number for _, number in self.attributes.values() if number is not None]
        number = self.attributes.get(person, (None, None))[1]
        value = sum(numbers) / len(numbers) if number is None else number
        return {"value_level": value, "missing_level": float(number is None)}

    def pair_terms(self, node, other, *when):
        terms = self.attribute_terms(other)
        first, second = (self.attributes.get(one, (None,))[0] for one in (node, other))
        terms["same_country"] = float(first is not None and first == second)
        for name, relation in self.relations.items():
            pairs = {link[:2] for link in self.links(name, *when)}
            theirs = self.partners(name, other, *when)
            terms[f"forward_{name}"] = float((node, other) in pairs)
            if relation.directed:
                terms[f"backward_{name}"] = float((other, node) in pairs)
            shared = theirs & self.partners(name, node, *when)
            terms[f"shared_partners_{name}"] = math.log1p(len(shared))
            terms[f"popularity_{name}"] = math.log1p(len(theirs))
        return terms

    def sendings(self, person):
        return [
            (row[2], relation)
            for relation in self.relations.values()
            if relation.kind == "activity"
            for row in relation.rows
            if person in row[: 1 if relation.directed else 2]
        ]

    def sends(self, person, since, until):
        return any(since <= stamp < until for stamp, _ in self.sendings(person))

    def has_quit(self, person, time):
        seen = [stamp for stamp, one in self.sendings(person) if one.is_known(stamp, time)]
        return bool(seen) and (max(seen) // DAY + 1) * DAY + self.silence <= time

    def person_terms(self, person, time, members=None):
        terms = self.attribute_terms(person)
        for name, relation in self.relations.items():
            links = self.links(name, time)
            for term, end in (("sent", 0), ("received", 1))[: 1 + relation.directed]:
                terms[f"{term}_{name}"] = math.log1p(sum(x[2] for x in links if x[end] == person))
            gone = [one for one in self.partners(name, person, time) if self.has_quit(one, time)]
            terms[f"partners_quit_{name}"] = math.log1p(len(gone))
            if members is not None:
                own = [link for link in links if person in link[:2]]
                inside = sum(link[2] for link in own if members >= set(link[:2]))
                terms[f"inside_share_{name}"] = inside / (sum(link[2] for link in own) or 1)
        return terms

    def members(self, group, time):
        """Just before that time."""
        return {
            node
            for label, node, since, until in self.stays
            if label == group and since < time and (until is None or until >= time)
        }


def choices(log, name):
    """For each case of `link` or `start`: its rows; or None if the receiver is no candidate."""
    relation = log.relations[name]
    if relation.kind == "activity":
        events = [(*way, row[2], ()) for row in relation.rows for way in relation.ways(*row[:2])]
    else:
        events = []
        for time in relation.stamps():
            before = relation.live(lambda stamp, time=time: stamp < time)
            after = relation.live(lambda stamp, time=time: stamp <= time)
            events += [(*way, time, before) for way in after - before if 0 <= time < log.days * DAY]
    for node, receiver, time, taken in events:
        when = time - relation.resolution, relation.kind != "activity" and relation.resolution > 0
        candidates = [
            other
            for other in log.people
            if other != node and (node, other) not in taken
            if log.all_compete or any(log.partners(one, other, *when) for one in log.relations)
        ]
        own = {} if relation.kind == "activity" else {f"forward_{name}": 0.0}
        rows = [
            {"period": time // DAY, "node": node, "other": other, "is_case": other == receiver}
            | log.pair_terms(node, other, *when)
            | own
            for other in candidates
        ]
        yield rows if receiver in candidates else None


def ends(log, name):
    relation = log.relations[name]
    for day in range(log.days):
        start, stamps = day * DAY, [one for one in relation.stamps() if one // DAY == day]
        states = [relation.live(lambda stamp, time=time: stamp <= time) for time in stamps]
        for node, other in relation.live(lambda stamp, start=start: stamp < start):
            is_case = any((node, other) not in state for state in states)
            terms = log.pair_terms(
                node, other, start - relation.resolution, relation.resolution > 0
            )
            row = {"period": day, "node": node, "other": other, "is_case": is_case}
            yield row | terms | {f"forward_{name}": 1.0}


def quits(log):
    for start in range(DAY, log.days * DAY - log.silence + 1, DAY):
        for person in log.people:
            if log.sends(person, start - DAY, start):
                is_case = not log.sends(person, start, start + log.silence)
                row = {"period": start // DAY, "node": person, "is_case": is_case}
                yield row | log.person_terms(person, start)


def leavings(log):
    for start in range(DAY, log.days * DAY, DAY):
        for group in {stay[0] for stay in log.stays}:
            before, after = log.members(group, start), log.members(group, start + DAY)
            for person in before if after else ():
                row = {"period": start // DAY, "node": person, "is_case": person not in after}
                yield row | log.person_terms(person, start, before)
