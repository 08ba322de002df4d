from pathlib import Path

import pandas as pd
import pytest

from coevo_spark import cnm, cpm
from tests.communities.examples import canonical, lists, networkx_cpm
from tests.reference.naive_cnm import naive_cnm

GRAPHS = Path(__file__).resolve().parents[3] / "shared/data/graphs"
pytestmark = pytest.mark.skipif(not GRAPHS.is_dir(), reason="the public graphs are absent")


def read(name):
    return pd.read_csv(GRAPHS / f"{name}.csv.gz", dtype=str)


@pytest.mark.parametrize("name", ["jazz", "celegans_metabolic"])
def test_cnm_equals_naive(name):
    edges = read(name)
    assert lists(cnm(edges)) == canonical(naive_cnm(edges.to_numpy())[0])


@pytest.mark.parametrize(
    ("name", "k"), [("hep-th", 3), ("celegans_metabolic", 4), ("jazz", 10), ("PGPgiantcompo", 14)]
)
@pytest.mark.slow
def test_cpm_equals_networkx(name, k):
    edges = read(name)
    assert lists(cpm(edges, k)) == networkx_cpm(edges.to_numpy(), k)
