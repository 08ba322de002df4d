"""Drafted studies run with no edit, and count the right links in each period."""

from datetime import timedelta

import pytest

import coevo_spark as coevo
from tests.drafting.drafts import START, study, table

# Each tie's ends, its first week, and the week in which it is over.
SPELLS = [
    (1, 2, 0, 2),
    (1, 3, 1, None),
    (2, 3, 2, 4),
    (4, 5, 3, None),
    (4, 6, 4, None),
    (5, 6, 5, None),
]


def day(week):
    return "NA" if week is None else (START + timedelta(weeks=week)).date()


CHANGES = [(a, b, since, "+1") for a, b, since, _ in SPELLS]
CHANGES += [(a, b, until, "-1") for a, b, _, until in SPELLS if until]
FILES = {
    "start and stop": table(
        "head,tail,start,stop", [(a, b, day(s), day(u)) for a, b, s, u in SPELLS]
    ),
    "plus and minus": table(
        "from,to,time,increment", [(a, b, day(w), x) for a, b, w, x in CHANGES]
    ),
    "steps with Inf": table(
        "onset,terminus,tail,head", [(s, u or "Inf", a, b) for a, b, s, u in SPELLS]
    ),
}


@pytest.mark.parametrize("case", FILES)
def test_live_pairs(tmp_path, spark, case):
    drafted = study(tmp_path, {"ties.csv": FILES[case]})
    quick = drafted.model_copy(update={"tracking": None, "predictors": None})
    result = coevo.run(quick, tmp_path / "out", spark, report=False)
    assert list(result.to_pandas("network").sort_values("period").links) == [1, 2, 2, 3, 3, 4]
