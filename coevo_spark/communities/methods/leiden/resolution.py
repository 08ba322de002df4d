"""The resolution at which modularity is the likelihood of a planted partition (Newman 2016)."""

from decimal import Context, Decimal

import numpy as np

from coevo_spark.communities.kernels.arrays import Int32s
from coevo_spark.communities.methods.leiden.network import Network, degree_sums
from coevo_spark.communities.methods.leiden.search import first_partition

MOST_ROUNDS = 20  # large sparse graphs take about 12
_SETTLED = 0.05  # a smaller relative change ends the rounds
_SHARE_OF_DISSOLVING = 0.75


def fitted_resolution(network: Network, resolution: float = 1.0) -> tuple[float, Int32s]:
    """Detects and estimates by turns. Returns the last resolution, and its first partition."""
    community = first_partition(network, resolution)
    for _ in range(MOST_ROUNDS - 1):
        estimate = _estimate(network, community)
        if estimate is None or abs(estimate - resolution) <= _SETTLED * resolution:
            break
        resolution, community = estimate, first_partition(network, estimate)
    return resolution, community


def _estimate(network: Network, community: Int32s) -> float | None:
    """To three digits. None unless edges leave communities, and fewer than chance would have."""
    count, ends = len(community), len(network.neighbour)
    own = np.repeat(community, network.degree)
    inner_ends = np.bincount(own[own == community[network.neighbour]], minlength=count)
    squares = degree_sums(network, community, count).astype(np.int64) ** 2
    inside, by_chance = int(inner_ends.sum()), int(squares.sum()) / ends
    if not by_chance < inside < ends:
        return None
    omega_in, omega_out = inside / by_chance, (ends - inside) / (ends - by_chance)
    # Unlike math.log, this is rounded alike on every platform.
    logarithm = float(Decimal(omega_in / omega_out).ln(Context(prec=20)))

    # The model gives all communities one density, and would break a large one among many small.
    np.subtract.at(squares, community, network.degree.astype(np.int64) ** 2)
    has_edges = inner_ends > 0
    dissolving = ends * (inner_ends[has_edges] / squares[has_edges]).min()
    return float(
        f"{min((omega_in - omega_out) / logarithm, _SHARE_OF_DISSOLVING * dissolving):.3g}"
    )
