"""How much work and memory clique percolation may take. Both are counted, not timed."""

from math import comb, isqrt

from coevo_spark.errors import CoevoError


def step_budget(edges: int) -> int:
    """A step is a look at one neighbour, or at one word of a set of nodes."""
    return 2_000_000_000 + 1_000 * edges


def face_budget(edges: int, k: int) -> int:
    """How many cliques of k − 1 nodes may be stored."""
    # No graph has more of them than the least complete graph with as many edges (Kruskal–Katona).
    possible = comb(isqrt(2 * edges) + 2, k - 1)
    return min((24_000_000 + 12 * edges) // (k + 2), possible, 2**31 - 1)


def too_dense(edges: int, k: int) -> CoevoError:
    smaller_k = "a smaller k, " if k > 3 else ""
    return CoevoError(
        f"Clique percolation with k = {k} is past its work budget on this graph of {edges:,} "
        f"edges: too many cliques overlap. Use {smaller_k}a higher min_links to thin the graph, "
        "or CNM alone."
    )
