"""The links inside and around each community, period by period."""
