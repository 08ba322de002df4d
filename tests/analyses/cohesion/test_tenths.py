from itertools import permutations

import pytest

from coevo_spark.analyses.cohesion.tenths import tenth_of_pair
from tests.reference.cohesion import tenth_of

IDS = ["1", "10", "2", "007", "NA", "a", "B", "a b", "é", "\uffff", "😀", "x" * 300]


@pytest.mark.each_engine
def test_a_pairs_tenth_follows_from_its_ids_and_the_seed(spark):
    pairs, seeds = list(permutations(IDS, 2)), (0, 2**40)
    frame = spark.createDataFrame(pairs, "src_id string, dst_id string")
    tenths = [tenth_of_pair(seed).alias(f"tenth{seed}") for seed in seeds]
    rows = frame.select("*", *tenths).collect()
    assert sorted(map(tuple, rows)) == sorted(
        (*pair, *(tenth_of(pair, seed) for seed in seeds)) for pair in pairs
    )
    assert {row[2] for row in rows} == set(range(10))
    assert any(row[2] != row[3] for row in rows)
