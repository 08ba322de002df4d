"""The engine's part: from the kept rows to each model's cases and controls, with their terms.

All models share each query, so their number does not grow with the relations.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from coevo_spark.analyses.predictors import at_risk, counts, population, receivers, values
from coevo_spark.analyses.predictors.at_risk import Totals
from coevo_spark.analyses.predictors.history import SPANS, History, tie_spans
from coevo_spark.analyses.predictors.models import OF_PEOPLE, OF_RECEIVERS, Model
from coevo_spark.analyses.predictors.settings import Settings
from coevo_spark.analyses.predictors.terms import Term, study_terms, terms_of
from coevo_spark.communities.tracking.stage import DatedCommunities
from coevo_spark.engine.frames import union
from coevo_spark.engine.threads import in_parallel
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.timeline import Timeline
from coevo_spark.store.workspace import Workspace

PAIRS, PEOPLE = "pair_terms", "person_terms"
"""The scratch files with the rows of the models of pairs, and of people."""


def file_of(model: Model) -> str:
    return PEOPLE if model.outcome in OF_PEOPLE else PAIRS


class Builder:
    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        rows: KeptRows,
        timeline: Timeline,
        dated: DatedCommunities,
        models: Sequence[Model],
    ) -> None:
        self._workspace, self._engine = workspace, workspace.engine
        self._settings, self._limits = settings, settings.limits
        self._rows, self._timeline, self._dated = rows, timeline, dated
        # Partners who have quit are a term of `leave` too, so `quit` stays even without a stratum.
        self._quit = next((model for model in models if model.outcome == "quit"), None)
        self._models = [model for model in models if not model.reason]
        self._attributes = rows.attributes() if rows.facts.attributes else None
        self._blocks = population.Blocks(timeline.window)
        self._history = self._follow_ties()
        self._strata = workspace.write_scratch(
            "strata", at_risk.strata_rows(self._models), at_risk.STRATA
        )
        (self._partners, self._people), self._silences, self._stays = in_parallel(
            self._find_partners, self._find_silences, self._find_stays
        )
        self._census, edges = in_parallel(self._take_census, self._count_cases)
        self.totals: dict[int, Totals] = {
            model.index: at_risk.totals(edges[model.index], model)
            for model in self._of("end", *OF_PEOPLE)
        }
        self.all_cases = {index: int(total.cases.sum()) for index, total in self.totals.items()} | {
            model.index: sum(row["count"] for row in edges[model.index])
            for model in self._of(*OF_RECEIVERS)
        }

    @cached_property
    def terms(self) -> list[Term]:
        incomplete = [
            index for index in self._means if self._census[f"count{index}"] < self._census.everyone
        ]
        attributes = self._rows.facts.attributes
        return study_terms(self._timeline.relations, attributes, incomplete, self._settings.terms)

    def write_terms(self) -> None:
        in_parallel(self._write_pair_terms, self._write_person_terms)

    def _of(self, *outcomes: str) -> list[Model]:
        return [model for model in self._models if model.outcome in outcomes]

    def _sliced(self, make: Callable[[Callable[..., DataFrame]], DataFrame]) -> tuple:
        """`make` gets a function that gives one slice of a frame, by a column."""
        count = len(self._engine.slices(self._rows.nodes(), "key"))
        return tuple(
            make(lambda frame, column, part=part: self._engine.slices(frame, column)[part])
            for part in range(count)
        )

    def _follow_ties(self) -> History:
        timeline = self._timeline
        rows = [self._rows.of(index) for index in range(len(timeline.relations))]
        if timeline.states:
            spans = self._sliced(
                lambda part: union(
                    tie_spans(part(rows[index], "src"), timeline.relations[index]).withColumn(
                        "relation", F.lit(index)
                    )
                    for index in timeline.states
                )
            )
            ties = self._workspace.write_scratch("ties", spans, SPANS)
            for index in timeline.states:
                rows[index] = ties.where(f"relation = {index}")
        # Any memory longer than the log is the same, and this one cannot overflow.
        start, end = timeline.window
        return History(timeline, min(self._settings.memory.mean, 2 * (end - start)), rows)

    def _find_partners(self) -> tuple[DataFrame, DataFrame]:
        history = self._history
        spans = self._sliced(
            lambda part: union(
                history.partner_spans(index, part(history.links(index), "src ^ dst"))
                for index in range(len(history.rows))
            )
        )
        partners = self._workspace.write_scratch("partners", spans, SPANS)
        people = population.people(self._rows.nodes(), partners, self._blocks, self._settings.seed)
        return partners, self._workspace.write_scratch("people", people, population.PEOPLE)

    def _find_silences(self) -> DataFrame | None:
        if not (model := self._quit) or model.reason:
            return None
        sendings = at_risk.sendings(self._history)
        found = self._sliced(lambda part: at_risk.silences(part(sendings, "node"), model))
        return self._workspace.write_scratch("silences", found, at_risk.SILENCES)

    def _find_stays(self) -> DataFrame | None:
        dated, nodes = self._dated, self._rows.nodes()
        found = [
            at_risk.stays(dated.members(one), dated.community_steps(one), nodes, model)
            for model in self._models
            if (one := model.dated)
        ]
        return (
            self._workspace.write_scratch("stays", union(found), at_risk.STAYS) if found else None
        )

    def _take_census(self) -> Row:
        found = self._people.agg(*population.census())
        if self._attributes and (numbers := values.number_summary(self._rows.facts.attributes)):
            found = found.crossJoin(self._attributes.agg(*numbers))
        return self._engine.collect(found)[0]

    @property
    def _means(self) -> dict[int, float]:
        """Rounded, since the last digits depend on the order of the sum."""
        kinds = enumerate(self._rows.facts.attributes.values())
        numbers = [index for index, kind in kinds if kind == "number"]
        return {index: float(f"{self._census[f'avg{index}'] or 0:.9g}") for index in numbers}

    def _count_cases(self) -> dict[int, list[Row]]:
        def count(model: Model) -> DataFrame:
            if model.outcome in OF_RECEIVERS:
                events = receivers.events(self._history, model)
                return events.selectExpr("0 AS stratum", "2 AS edge", "count(*) AS count")
            return at_risk.edge_counts(self._runs(model))

        frames = [count(model).withColumn("model", F.lit(model.index)) for model in self._models]
        found = self._engine.collect(union(frames)) if frames else []
        return {one.index: [row for row in found if row.model == one.index] for one in self._models}

    def _own(self, frame: DataFrame | None, model: Model) -> DataFrame:
        assert frame is not None
        return frame.where(f"model = {model.index}")

    def _runs(self, model: Model) -> DataFrame:
        if model.relation is not None:
            return at_risk.tie_runs(self._history.rows[model.relation], model)
        if model.dated:
            return at_risk.leave_runs(self._own(self._stays, model))
        return at_risk.quit_runs(self._silences, self._own(self._strata, model))

    def _sample(self, model: Model, most: tuple[int, int]) -> DataFrame:
        strata, totals = self._own(self._strata, model), self.totals[model.index]
        return at_risk.sample(self._runs(model), self._people, strata, model, totals, most)

    def _choices(self, models: Sequence[Model]) -> DataFrame:
        limits, people, all_compete = self._limits, self._people, self._settings.all_compete
        candidates = max(1, self._census["everyone" if all_compete else "present"] or 0)
        least, sampled, buckets = limits.events_among(len(self._timeline.relations)), [], {}
        for model in models:
            fitting = int(limits.all_rows * model.weight / candidates)
            most = min(self.all_cases[model.index], max(int(least * model.weight), fitting))
            # Few cases get more controls each.
            controls = max(1.5 * limits.contacts, limits.all_rows / 4 * model.weight / most)
            buckets[model.index] = 1 if most <= fitting else max(1, round(candidates / controls))
            events = receivers.events(self._history, model)
            sampled.append(
                receivers.cases(events, people, model, most, buckets[model.index], limits)
            )
        cases = self._workspace.write_scratch("cases", union(sampled), receivers.CASES)
        blocks = None if all_compete else self._blocks
        offered = receivers.from_population(cases, people, buckets, blocks)
        if max(buckets.values()) > 1:
            found = receivers.contacts(cases, self._partners)
            contacts = self._workspace.write_scratch("contacts", found, receivers.CONTACTS)
            go_betweens = receivers.go_betweens(contacts, people, limits)
            offered = union([offered, receivers.circles(contacts, go_betweens, self._partners)])
        return receivers.choices(cases, offered, people, limits)

    def _numbered(self, name: str, parts: Sequence[DataFrame]) -> DataFrame:
        rows = union(parts).withColumn("row", F.monotonically_increasing_id())
        return self._workspace.write_scratch(name, rows, values.ROWS)

    def _with_cases(self, *outcomes: str) -> list[Model]:
        return [model for model in self._of(*outcomes) if self.all_cases[model.index]]

    def _write_pair_terms(self) -> None:
        parts = [self._sample(model, self._limits.ties) for model in self._with_cases("end")]
        if models := self._with_cases(*OF_RECEIVERS):
            parts.append(self._choices(models))
        if not parts:
            return
        rows, history, partners = self._numbered("pairs", parts), self._history, self._partners
        terms = terms_of("link", self.terms)
        names = {term.name for term in terms}
        sized = counts.with_sizes(rows, self._people.where(f"spans > {self._limits.busy}"))
        found = [counts.popularity(sized, partners)]
        if self._census.most_spans > self._limits.busy:
            found.append(counts.busy_popularity(sized, partners, len(history.rows)))
        if names & {"forward", "backward"}:
            found.append(counts.linked(rows, history))
        for model in self._with_cases("start"):
            found.append(counts.taken(rows, history.rows[model.relation or 0], model))
        parts = [union(found)]
        if "shared_partners" in names:
            walks = self._engine.slices(counts.walks(sized), "held")
            parts += [counts.shared_partners(part, partners) for part in walks]
        self._write(PAIRS, rows, parts, terms)

    def _write_person_terms(self) -> None:
        if not (models := self._with_cases(*OF_PEOPLE)):
            return
        parts = [self._sample(model, self._limits.people) for model in models]
        parts += [at_risk.to_score(self._last(model), model) for model in models if model.has_risks]
        rows, history = self._numbered("persons", parts), self._history
        terms = terms_of("leave", self.terms)
        names = {term.name for term in terms}
        found = [counts.own_links(self._own(rows, model), history, model) for model in models]
        for model in self._with_cases("leave") if "inside_share" in names else ():
            own, stays = map(partial(self._own, model=model), (rows, self._stays))
            found.append(counts.inside(own, history, stays, model))
        if "partners_quit" in names and self._quit and self._silences:
            absences = at_risk.absences(self._silences, self._own(self._strata, self._quit))
            found.append(counts.partners_quit(rows, self._partners, absences))
        self._write(PEOPLE, rows, [union(found)], terms)

    def _last(self, model: Model) -> DataFrame:
        """node, community: those at risk after the log."""
        if model.dated:
            return self._own(self._stays, model).where(f"last = {model.next_stratum}")
        return at_risk.last_senders(self._silences, model, self._timeline.periods.complete)

    def _write(self, name: str, rows: DataFrame, found: list[DataFrame], terms: list[Term]) -> None:
        counted = self._workspace.write_scratch(f"{name}_counts", tuple(found), counts.COUNTS)
        relations, attributes = self._timeline.relations, self._attributes
        wide = values.with_terms(rows, counted, terms, relations, attributes, self._means)
        named = values.with_ids(wide, self._rows.nodes())
        self._workspace.write_scratch(name, named, values.schema(terms))
