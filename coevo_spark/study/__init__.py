"""The study: what to read and how to analyse it."""

from coevo_spark.study.model import Communities, Study
from coevo_spark.study.sources import Groups, Relation, Source

__all__ = ["Communities", "Groups", "Relation", "Source", "Study"]
