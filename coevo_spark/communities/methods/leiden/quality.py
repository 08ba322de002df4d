"""Gains in modularity at a resolution, as integers, so that every platform compares them alike."""

from fractions import Fraction
from typing import NamedTuple


class Quality(NamedTuple):
    """`penalty / reward` is the resolution over twice the number of edges."""

    reward: int
    penalty: int
    largest_product: int  # of two degree sums. Past it a gain is negative, and could overflow


def quality_at(resolution: float, edge_count: int) -> Quality:
    # From a ratio of 1 on, no gain is positive.
    ratio = min(Fraction(str(resolution)) / (2 * edge_count), Fraction(1))
    largest_reward = 2**61 // edge_count
    ratio = max(ratio.limit_denominator(largest_reward), Fraction(1, largest_reward))
    return Quality(ratio.denominator, ratio.numerator, 2**62 // ratio.numerator)


def gain(quality: Quality, weight: int, degree_sum: int, other_degree_sum: int) -> int:
    """Of uniting two sets of nodes that have edges of this weight between them."""
    product = min(degree_sum * other_degree_sum, quality.largest_product)
    return quality.reward * weight - quality.penalty * product
