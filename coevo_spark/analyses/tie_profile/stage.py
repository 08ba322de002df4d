"""The stage `tie_profile`."""

from collections import defaultdict

from coevo_spark.analyses.tie_profile import measures
from coevo_spark.analyses.tie_profile.estimates import estimate, terms, weigh
from coevo_spark.analyses.tie_profile.placing import last_unplaced_offset
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.links import LINKS, Links
from coevo_spark.pipeline.stage import stage
from coevo_spark.store.schemas import Table, doubles
from coevo_spark.store.workspace import Rows, Workspace

TIE_PROFILE = Table(
    "tie_profile",
    "state string, activity string, change string, offset int",
    f"pairs long, {doubles('rate', 'control_rate', 'low', 'high')}, "
    f"{doubles('ratio', 'ratio_low', 'ratio_high')}, order_unknown boolean",
    is_summary=True,
)
# They share their queries. Each one holds a row for every tie in memory.
_ACTIVITIES_AT_ONCE = 5


@stage(
    "tie_profile",
    "profiling ties",
    inputs=[LINKS],
    settings=lambda study: study.tie_profile.max_offset,
    tables=[TIE_PROFILE],
)
def tie_profile(workspace: Workspace, max_offset: int, links: Links) -> None:
    timeline = links.timeline
    # Activities that were observed in the same periods share their cohorts.
    alike = defaultdict(list)
    for state in timeline.states:
        for activity in timeline.activities:
            if not timeline.why_no_order(state, activity):
                alike[state, timeline.usable(state, activity)].append(activity)

    def profile(case: tuple[int, list[int]]) -> Rows:
        return _profiles(workspace, links, *case, max_offset)

    found = map_in_parallel(profile, [(state, same) for (state, _), same in alike.items()])
    workspace.write_table("tie_profile", [row for rows in found for row in rows])


def _profiles(
    workspace: Workspace, links: Links, state: int, activities: list[int], max_offset: int
) -> Rows:
    timeline, name = links.timeline, f"{state}-{activities[0]}"
    usable = timeline.usable(state, activities[0])
    # A short study gets fewer offsets, so that a third of its periods can hold a cohort.
    if (reach := min(max_offset, (len(usable) - 1) // 3)) < 1:
        return []
    cohorts, slots = range(min(usable) + reach, max(usable) - reach + 1), range(2 * reach + 1)
    allowed = {mid for mid in cohorts if all(usable.flags[mid - reach : mid + reach + 1])}
    never, info = len(timeline.periods), timeline.relations[state]
    roles = measures.roles(links.spells(state), info, never, cohorts, reach)
    roles = workspace.write_scratch(f"roles{name}", roles, measures.ROLES)
    spans = roles.groupBy("starts", "changed", "first", "last").count()
    if not (groups := weigh(workspace.engine.collect(spans), cohorts, allowed)):
        return []
    weights = workspace.write_scratch(
        f"weights{name}",
        measures.cohort_weights(groups, cohorts, reach),
        f"role_period int, {doubles('before', 'so_far', *(f'weight{slot}' for slot in slots))}",
    )

    sums = {}
    for first in range(0, len(activities), _ACTIVITIES_AT_ONCE):
        some = {key: links.by_period(key) for key in activities[first:][:_ACTIVITIES_AT_ONCE]}
        pairs = workspace.write_scratch(
            f"pairs{name}-{first}",
            measures.by_pair(some, roles, weights, reach),
            "activity int, src int, dst int, starts boolean, "
            + doubles(*measures.pair_totals(reach)),
        )
        for row in workspace.engine.collect(measures.variance_sums(pairs, reach)):
            sums[row[:3]] = dict(zip(terms(len(slots)), row[3:], strict=True))

    def profile(activity: int) -> Rows:
        link = 1.0
        if timeline.relations[activity].has_weights:
            [[weight]] = workspace.engine.collect(measures.usual_weight(links.by_period(activity)))
            link = weight or link
        unplaced = last_unplaced_offset(workspace.engine, links, state, activity)
        return [
            {"state": info.name, "activity": timeline.names[activity], "offset": slot - reach}
            | {
                "change": "start" if starts else "end",
                "order_unknown": abs(slot - reach) <= unplaced,
            }
            | estimate(
                sums[activity, starts, False], sums[activity, starts, True], group, slot, link
            )
            for starts, group in groups.items()
            for slot in slots
        ]

    return [row for rows in map_in_parallel(profile, activities) for row in rows]
