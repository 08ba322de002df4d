"""Turns pydantic's findings into one message that lists every mistake."""

from difflib import get_close_matches
from types import UnionType
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from coevo_spark.errors import examples


def describe(error: ValidationError, model: type[BaseModel]) -> str:
    lines = [f"  {_key(item['loc'])}: {_cause(item, model)}" for item in error.errors()]
    count = "a mistake" if len(lines) == 1 else f"{len(lines)} mistakes"
    return "\n".join([f"The study has {count}:", *lines])


def _key(location: tuple[int | str, ...]) -> str:
    parts = (part for part in location if isinstance(part, str))
    return ".".join(part if part.isprintable() else repr(part) for part in parts)


def _cause(item: Any, model: type[BaseModel]) -> str:
    match item["type"]:
        case "extra_forbidden":
            return unknown_key(item["loc"], model)
        case "missing" if item["loc"][-1] == "kind":
            return 'is needed: "state" for links that last, "activity" for instants'
        case "missing" | "dict_type" if item["loc"] == ("attributes", "columns"):
            return (
                'must give each column\'s kind, like { country = "category", level = "number" }. '
                "The names for a file with no header go in the key header"
            )
        case "missing":
            return "is needed: add a section like [relations.trade] with kind and path"
        case "value_error":
            return str(item["ctx"]["error"])
        case "model_type" | "dict_type":
            return f"must be a section with keys of its own, not {examples([item['input']])}"
        case "too_long" | "too_short":
            return str(item["msg"]).replace(" after validation", "")
    return f"{item['msg'].removeprefix('Input ')}, not {examples([item['input']])}"


def unknown_key(location: tuple[str, ...], model: type[BaseModel]) -> str:
    *path, key = location
    section: Any = model
    for part in path:
        named = get_origin(section) is dict
        section = get_args(section)[1] if named else section.model_fields[part].annotation
        if isinstance(section, UnionType):  # a section that may be left out
            section = get_args(section)[0]
    if path and key in model.model_fields:
        return "unknown key here; it belongs at the top of the file, above the first [section]"
    if near := get_close_matches(str(key).lower(), section.model_fields, n=1):
        return f'unknown key; did you mean "{near[0]}"?'
    for name, field in model.model_fields.items():
        if key in getattr(field.annotation, "model_fields", ()):
            return f"unknown key here; it belongs under [{name}]"
    return f"unknown key; the keys here are {', '.join(section.model_fields)}"
