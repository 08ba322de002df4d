"""A methods section with its references, from a stored run alone."""

from coevo_spark.citation.text import MethodsText, methods_text

__all__ = ["MethodsText", "methods_text"]
