"""Drafts a study file from the values in its logs."""
