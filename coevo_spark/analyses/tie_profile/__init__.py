"""The activity between two people around the start and the end of their tie."""
