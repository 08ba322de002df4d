"""Jumps and drops in the communities, and in which relation the first one comes."""
