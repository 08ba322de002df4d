"""Small logs whose answers can be read off."""

import random

import pytest

from coevo_spark.analyses.pair_order import stage
from coevo_spark.analyses.pair_order.design import windows_for
from coevo_spark.store.schemas import columns
from tests.reference.pair_order import DAY, HOUR, SECOND, Relation

WINDOW = (0, 100 * DAY)
MINUTE = 60 * SECOND


def log(name, links, is_state=False, resolution=0, observed=None):
    rows = [dict(zip(("src", "dst", "time", "until"), link, strict=False)) for link in links]
    return Relation(name, rows, is_state, True, resolution, observed)


def scattered(count=300, seed=0):
    """One link for each of some separate pairs."""
    rng = random.Random(seed)
    return [(2 * n, 2 * n + 1, rng.randrange(90 * 86_400) * SECOND) for n in range(count)]


def answered(links, after):
    return [(dst, src, time + after) for src, dst, time in links]


def widest(order):
    return order[-1]["steps"], order[-1]["a_first"]


def test_an_answer_follows_its_question(tables_of):
    asked = scattered()
    order, [lead] = tables_of(
        [log("answer", answered(asked, 90 * SECOND)), log("ask", asked)], WINDOW
    )
    assert [row["steps"] for row in order] == [0] + [300] * 7
    assert lead | {"expected": None, "p_value": None, "p_adjusted": None} == {
        **{"a": "answer", "a_change": None, "b": "ask", "b_change": None, "pairs": 300},
        **{"leader": "ask", "within_seconds": 600, "steps": 300, "a_first": 0, "replies": 1},
        "median_gap_seconds": 90,
        **dict.fromkeys(("expected", "p_value", "p_adjusted", "reversed_within_seconds", "reason")),
    }
    assert [*lead] == [*columns(stage.PAIR_LEAD.schema())]
    assert [*order[0]] == [*columns(stage.PAIR_ORDER.schema())]


def test_a_window_that_shows_the_other_side_is_named(tables_of):
    links = scattered(900)
    b = answered(links[:200], 30 * SECOND) + answered(links[200:], -2 * HOUR)
    _, [lead] = tables_of([log("a", links), log("b", b)], WINDOW)
    assert (lead["leader"], lead["within_seconds"]) == ("a", 60)
    assert lead["reversed_within_seconds"] == 21_600


@pytest.mark.parametrize(("answerers", "leader"), [(12, "ask"), (1, None)])
def test_a_small_team_has_a_lead_unless_it_is_one_person_s_habit(answerers, leader, tables_of):
    rng = random.Random(0)
    asked = [(*rng.sample(range(12), 2), time) for _, _, time in scattered(3000)]
    answers = [
        (dst, src, time + (1 if min(src, dst) < answerers else rng.choice([-1, 1])) * 90 * SECOND)
        for src, dst, time in asked
    ]
    order, [lead] = tables_of([log("ask", asked), log("answer", answers)], WINDOW)
    assert order[1]["a_first"] > 0.55
    assert lead["leader"] == leader


@pytest.mark.parametrize("unanswered", [0, 5000])
def test_links_of_pairs_with_one_kind_give_no_steps(unanswered, tables_of):
    asked = scattered(100 + unanswered)
    answers = [*answered(asked[:100], HOUR), (0, 3, DAY)]
    order, [lead] = tables_of([log("ask", asked), log("answer", answers)], WINDOW)
    assert (lead["pairs"], *widest(order)) == (100, 100, 1)


def test_an_instant_with_both_kinds_gives_no_step(tables_of):
    a, b = ([(0, 1, n * SECOND) for n in times] for times in ((1, 5, 11), (5, 9)))
    assert widest(tables_of([log("a", a), log("b", b)], WINDOW)[0]) == (1, 0)


def test_a_step_across_a_gap_in_either_log_is_left_out(tables_of):
    a = log(
        "a", [(0, 1, SECOND), (0, 1, 9 * SECOND)], observed=[(0, 2 * SECOND), (3 * SECOND, DAY)]
    )
    assert widest(tables_of([a, log("b", [(0, 1, 5 * SECOND)])], WINDOW)[0]) == (1, 0)


def test_a_tie_lasts_while_either_direction_does(tables_of):
    spans = [(0, 1, 1 * DAY, 3 * DAY), (1, 0, 2 * DAY, 5 * DAY), (0, 1, 5 * DAY, 7 * DAY)]
    links = [(0, 1, day * DAY + SECOND) for day in range(9)]
    order, _ = tables_of([log("tie", spans, True), log("link", links)], WINDOW)
    assert [(row["a_change"], row["steps"]) for row in order[7::8]] == [("start", 2), ("end", 2)]


def test_stamps_cut_to_the_minute_do_not_lead_exact_ones(tables_of):
    exact = scattered()
    cut = [(src, dst, time - time % MINUTE) for src, dst, time in exact]
    _, [lead] = tables_of([log("cut", cut), log("exact", exact)], WINDOW)
    assert (lead["a_first"], lead["leader"]) == (1, None)
    assert "timestamps of cut are moved by their resolution (1 minute)" in lead["reason"]


def test_neighbouring_days_are_not_resolved_where_a_day_has_25_hours(tables_of):
    a, b = (
        log(name, [(0, 1, time)], resolution=DAY) for name, time in (("a", 0), ("b", 25 * HOUR))
    )
    assert widest(tables_of([a, b], WINDOW)[0]) == (0, None)


def test_a_start_needs_links_on_both_sides(tables_of):
    starts = scattered()
    _, [lead] = tables_of([log("tie", starts, True), log("link", answered(starts, HOUR))], WINDOW)
    assert lead["leader"] is None
    assert "both before and after" in lead["reason"]
    links = answered(starts, HOUR) + answered(starts, -5 * DAY)
    _, [lead] = tables_of([log("tie", starts, True), log("link", links)], WINDOW)
    assert (lead["leader"], lead["within_seconds"]) == ("tie", 3600)


_LINKS = scattered(60)
_ONE_PAIR = [(0, 1, time) for _, _, time in _LINKS]
_STAR = [(0, dst, time) for _, dst, time in _LINKS]
_SURVEY = [(src, dst, DAY) for src, dst, _ in _LINKS]


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        (log("a", [(0, 1, None)], True), log("b", _LINKS), "no starts of a ties with a time"),
        (log("a", _LINKS), log("b", []), "no b links with a time"),
        (log("a", _LINKS), log("b", [(0, 2, DAY)]), "no two people have both"),
        (log("a", _LINKS), log("b", answered(_LINKS[:19], HOUR)), "the logs have 19"),
        (log("a", _LINKS, resolution=365 * DAY), log("b", _LINKS), "timestamps of a (1 year)"),
        (log("a", _ONE_PAIR), log("b", answered(_ONE_PAIR, HOUR)), "too few pairs"),
        (log("a", _STAR), log("b", answered(_STAR, HOUR)), "too few people"),
        (log("a", _SURVEY), log("b", answered(_SURVEY, 5 * DAY)), "too few stretches"),
        (
            log("a", _LINKS, observed=[(0, 50 * DAY)]),
            log("b", _LINKS, observed=[(50 * DAY, 99 * DAY)]),
            "never recorded at the same time",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_answered_has_a_reason(a, b, reason, tables_of):
    order, [lead] = tables_of([a, b], WINDOW)
    assert reason in lead["reason"]
    assert {lead["leader"], lead["p_value"], *(row["low"] for row in order)} == {None}


def test_one_relation_has_nothing_to_be_compared_with(tables_of):
    assert tables_of([log("a", _LINKS)], WINDOW) == ([], [])


def test_longer_studies_get_longer_windows():
    assert windows_for((0, DAY))[-1] == 28 * DAY
    assert [gap // DAY for gap in windows_for((0, 3000 * DAY))[-4:]] == [28, 91, 366, 1461]


def test_more_relations_take_no_more_queries(tables_of, engine, monkeypatch):
    def queries(relations):
        purposes, query = [], engine.query
        with monkeypatch.context() as patch:
            patch.setattr(
                engine, "query", lambda purpose: purposes.append(purpose) or query(purpose)
            )
            logs = [log(f"r{n}", answered(_LINKS, n * HOUR), n == 1) for n in range(relations)]
            tables_of(logs, WINDOW)
        return len(purposes)

    assert queries(8) == queries(3) == 6
