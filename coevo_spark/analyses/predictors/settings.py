"""What the models take from the study."""

from dataclasses import dataclass, field

from coevo_spark.analyses.predictors.limits import Limits
from coevo_spark.study import Study
from coevo_spark.timeline.length import PeriodLength

_PERIODS_REMEMBERED = 4


@dataclass(frozen=True)
class Settings:
    memory: PeriodLength
    silence: PeriodLength
    terms: list[str] | None
    all_compete: bool
    """Whether every id is a candidate, and not only those with a partner at the time."""
    seed: int
    limits: Limits = field(default_factory=Limits)


def settings_of(study: Study) -> Settings | None:
    if not (keys := study.predictors):
        return None
    period = PeriodLength.parse(study.period)
    memory = PeriodLength(_PERIODS_REMEMBERED * period.count, period.unit)
    memory = PeriodLength.parse(keys.memory) if keys.memory else memory
    silence = PeriodLength.parse(keys.silence) if keys.silence else memory
    return Settings(memory, silence, keys.terms, keys.candidates == "all", study.seed)
