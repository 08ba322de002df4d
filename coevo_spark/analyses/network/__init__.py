"""The whole network, which needs no communities."""
