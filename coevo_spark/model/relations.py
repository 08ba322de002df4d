"""What analyses know about the relations, which they refer to by their positions in the study."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RelationInfo:
    name: str
    is_state: bool = False
    directed: bool = True
    has_until: bool = False
    has_actions: bool = False
    has_weights: bool = False
    is_whole: bool = True
    """Whether all its weights are whole numbers."""
    has_snapshots: bool = False
    """Whether its `until` comes from lists of all that is live."""

    @property
    def can_end(self) -> bool:
        return self.has_until or self.has_actions


@dataclass(frozen=True)
class Relations:
    relations: list[RelationInfo]

    @property
    def names(self) -> list[str]:
        return [relation.name for relation in self.relations]

    @property
    def states(self) -> list[int]:
        return [index for index, relation in enumerate(self.relations) if relation.is_state]

    @property
    def activities(self) -> list[int]:
        return [index for index, relation in enumerate(self.relations) if not relation.is_state]

    @property
    def amount(self) -> str:
        """The type in which counts of links are stored."""
        return "long" if all(relation.is_whole for relation in self.relations) else "double"

    @property
    def exact_amount(self) -> str:
        """The type in which they are summed on the way there."""
        return "long" if self.amount == "long" else "decimal(38,18)"
