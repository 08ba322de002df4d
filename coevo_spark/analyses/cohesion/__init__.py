"""Cohesion: whether communities hold pairs that were hidden from their detection."""
