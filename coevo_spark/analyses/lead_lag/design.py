"""What the lead-lag test needs to know about a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    sets: list[tuple[str, str]]  # (basis, method) of the sets that have communities
    relations: list[str]  # in the study's order
    periods: int  # complete ones
    period_seconds: float  # mean length
    resolution_seconds: list[float]  # of each relation's timestamps; infinite if it has none
    max_lag: int
    alpha: float
