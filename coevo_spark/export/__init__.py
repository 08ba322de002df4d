"""Results as single files for other programs, from stored tables alone."""
