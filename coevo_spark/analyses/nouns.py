"""A relation's name inside a sentence. Users call one "trade" or "trades", and both must read."""

import re

_PLURAL = re.compile(r"[^\W\d_](?<![suiSUI])[sS]$")


def links_of(activity: str) -> str:
    """Either "trade links" or "trades"."""
    return activity if _PLURAL.search(activity) else f"{activity} links"


def tie_of(state: str, noun: str = "tie") -> str:
    """Either "alliance tie" or "tie in alliances". The noun may be "ties"."""
    return f"{noun} in {state}" if _PLURAL.search(state) else f"{state} {noun}"
