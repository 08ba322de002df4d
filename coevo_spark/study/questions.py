"""The questions that `coevo init` leaves in a draft in place of a value."""

from collections.abc import Iterator
from typing import Any

from coevo_spark.errors import CoevoError

MARK = "open_question"


def refuse_open_questions(keys: dict[str, Any], file: object) -> None:
    if lines := list(_questions(keys, ())):
        count = "an open question" if len(lines) == 1 else f"{len(lines)} open questions"
        advice = f"Write the answer in place of {{ {MARK} = ... }}."
        raise CoevoError("\n".join([f"{file} is a draft with {count}:", *lines, advice]))


def _questions(keys: dict[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    for key, value in keys.items():
        if key == MARK and isinstance(value, str):
            line = f"  {'.'.join(path)}: {value}"
            yield "".join(char if char.isprintable() else " " for char in line)
        elif isinstance(value, dict):
            yield from _questions(value, (*path, key))
