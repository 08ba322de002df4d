"""Which terms a study's models have."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from coevo_spark.model.relations import RelationInfo
from coevo_spark.study.predictors import TERMS

_PAIR_TERMS = ("forward", "backward", "shared_partners", "popularity")
_PERSON_TERMS = ("sent", "received", "partners_quit", "inside_share")
OF_ATTRIBUTES = ("same", "value", "missing")
_DIRECTED = ("backward", "received")


@dataclass(frozen=True)
class Term:
    name: str
    source: str
    index: int
    """The position of its source among the relations, or among the attributes."""
    column: str
    """Its name in `predictor_samples`, which R and SQL take without quotes."""

    @property
    def relation(self) -> int | None:
        return None if self.name in OF_ATTRIBUTES else self.index


def study_terms(
    relations: Sequence[RelationInfo],
    attributes: Mapping[str, str],
    incomplete: Collection[int],
    wanted: Sequence[str] | None,
) -> list[Term]:
    """`incomplete` has the positions of the numbers that someone lacks."""
    wanted = wanted or TERMS
    found = [
        (name, relation.name, index)
        for index, relation in enumerate(relations)
        for name in (*_PAIR_TERMS, *_PERSON_TERMS)
        if name in wanted and (relation.directed or name not in _DIRECTED)
    ]
    for index, (source, kind) in enumerate(attributes.items()):
        if (name := "same" if kind == "category" else "value") in wanted:
            found.append((name, source, index))
            if index in incomplete:
                found.append(("missing", source, index))
    terms: list[Term] = []
    for name, source, index in found:
        column = f"{name}_{'_'.join(re.findall('[A-Za-z0-9]+', source)) or index + 1}"
        while column.lower() in (term.column.lower() for term in terms):
            column += f"_{index + 1}"
        terms.append(Term(name, source, index, column))
    return terms


def terms_of(outcome: str, terms: Sequence[Term]) -> list[Term]:
    of_people = {"quit": set(_PERSON_TERMS) - {"inside_share"}, "leave": set(_PERSON_TERMS)}
    names = of_people.get(outcome, {*_PAIR_TERMS, "same"})
    return [term for term in terms if term.name in (*names, "value", "missing")]
