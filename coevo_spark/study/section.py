"""What all parts of a study have in common."""

from pydantic import BaseModel, ConfigDict

AFTER_READING = object()
"""In a key's annotation: it changes no row that is read, so `--resume` need not read again."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
