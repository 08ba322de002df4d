"""When a community set is shown to beat chance."""

from collections.abc import Mapping
from typing import Any

LEAST_EXCESS = 0.01


def beats_chance(row: Mapping[str, Any]) -> bool:
    """For a row of `cohesion`. A set is judged by that of its own relation."""
    return row["low"] is not None and row["low"] >= LEAST_EXCESS
