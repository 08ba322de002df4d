"""The parts of a draft, and how they are written as TOML."""

import json
import re
from dataclasses import dataclass, field
from datetime import date

from coevo_spark.study.questions import MARK


@dataclass(frozen=True)
class Question:
    """In place of a value that the data leave open. A study that holds one does not run."""

    text: str


@dataclass(frozen=True)
class Line:
    key: str
    value: object
    why: str = ""
    is_proposal: bool = False
    """Then it is written as a comment."""

    def __str__(self) -> str:
        text = f"{toml_key(self.key)} = {toml(self.value)}"
        return "# " * self.is_proposal + text + (f"  {comment(self.why)}" if self.why else "")


@dataclass
class Section:
    title: tuple[str, ...]
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def questions(self) -> list[str]:
        return [
            printable(f"{'.'.join([*self.title, line.key])}: {line.value.text}")
            for line in self.lines
            if isinstance(line.value, Question)
        ]

    def __str__(self) -> str:
        title = [f"[{'.'.join(map(toml_key, self.title))}]"] if self.title else []
        return "\n".join([*title, *map(comment, self.notes), *map(str, self.lines)])


def toml(value: object) -> str:
    match value:
        case Question(text):
            return f"{{ {MARK} = {toml(text)} }}"
        case dict():
            items = (f"{toml_key(key)} = {toml(item)}" for key, item in value.items())
            return f"{{ {', '.join(items)} }}"
        case date():
            return value.isoformat()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def toml_key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else toml(name)


def comment(text: str) -> str:
    return f"# {printable(text)}"


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)
