"""The study: what to read and how to analyse it."""

from coevo_spark.study.model import Communities, Study
from coevo_spark.study.sources import Attributes, Groups, Relation, Source, Timed

__all__ = ["Attributes", "Communities", "Groups", "Relation", "Source", "Study", "Timed"]
