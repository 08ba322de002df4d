"""The runner: the order of the stages, resuming, and progress."""
