import pytest

from coevo_spark.report.row_counts import left_out_sentences
from coevo_spark.report.summary import rows_table

NAMES = {name: name for name in "abc"}


def counts(read, **left_out):
    others = {"filtered": 0, "bad": 0, "self_links": 0, "outside_window": 0} | left_out
    return {"read": read, **others, "kept": read - sum(left_out.values())}


def told(rows, unused):
    shared = [{"relations": ["a", "b"], "read": 100, "unused": unused}]
    return left_out_sentences({"rows": rows, "shared_sources": shared}, NAMES)


def test_rows_that_another_relation_uses_are_not_left_out():
    assert told({"a": counts(100, filtered=75), "b": counts(100, filtered=25)}, unused=0) == [
        "No row was left out.",
        "One source of 100 rows is shared by a and b; each passes some filter.",
    ]


def test_a_shared_source_counts_once_in_the_share():
    rows = {
        "a": counts(100, filtered=80, bad=5),
        "b": counts(100, filtered=30),
        "c": counts(100, filtered=20, repeated=15),
    }
    assert told(rows, unused=10)[0] == (
        "The run left out 30 rows that a filter rejects, 5 unreadable rows and 15 repeated rows, "
        "or 25% of all rows read."
    )


def test_no_share_is_given_where_one_relation_may_keep_what_another_drops():
    rows = {"a": counts(100, self_links=60), "b": counts(100, self_links=70)}
    assert told(rows, unused=0)[0] == "The run left out 130 self-links."


@pytest.mark.parametrize(
    ("path", "first"),
    [
        ("log.csv", "The run left out 4 unreadable rows."),
        (
            "other.csv",
            "The run left out 100 rows that a filter rejects and 4 unreadable rows, "
            "or 52% of all rows read.",
        ),
    ],
)
def test_an_older_folder_claims_no_share_of_a_shared_file(path, first):
    info = {
        "rows": {"a": counts(100, filtered=75, bad=4), "b": counts(100, filtered=25)},
        "study": {
            "relations": {
                "a": {"path": "log.csv", "table": None},
                "b": {"path": path, "table": None},
            }
        },
    }
    assert left_out_sentences(info, NAMES)[0] == first


def test_a_count_that_one_relation_has_gets_a_column():
    header, a, b = rows_table({"a": counts(9), "b": counts(9, repeated=4)}).splitlines()
    assert header.split()[-2:] == ["repeated", "kept"]
    assert (a.split()[-2:], b.split()[-2:]) == (["0", "9"], ["4", "5"])
