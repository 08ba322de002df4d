"""What the stage `track` reads of a study."""

from dataclasses import dataclass, field

from coevo_spark.communities.methods import METHODS, Method
from coevo_spark.study import Study


@dataclass(frozen=True)
class TrackingSettings:
    relations: list[str]
    every: int
    window: int
    min_links: int
    method: Method
    least_size: int
    seed: int
    strategy: str = field(compare=False)


@dataclass(frozen=True)
class DatedSettings:
    least_size: int
    tracking: TrackingSettings | None
    alpha: float | None

    @classmethod
    def of(cls, study: Study) -> "DatedSettings":
        least, keys = study.communities.size_groups[0], study.tracking
        if keys is None:
            return cls(least, None, None)
        relations = [
            name
            for name, relation in study.relations.items()
            if (relation.detect if keys.relations is None else name in keys.relations)
        ]
        tracking = TrackingSettings(
            relations,
            keys.every,
            keys.window or keys.every,
            keys.min_links,
            METHODS[keys.method].from_settings(study.communities, study.seed),
            least,
            study.seed,
            study.communities.strategy,
        )
        return cls(least, tracking, study.lead_lag.alpha)
