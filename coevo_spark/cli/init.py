"""`coevo init`: a commented study file, guessed from the logs' headers and first rows."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from coevo_spark.errors import CoevoError
from coevo_spark.reading import files
from coevo_spark.reading.preview import Preview, preview
from coevo_spark.store.locations import Location
from coevo_spark.store.redaction import redact

# Words in a column's name that give its role away, in the order in which roles are handed out.
_ROLE_WORDS = {
    "until": "until revoked ended removed deleted expires expired",
    "time": "time timestamp date datetime ts since when at day year created",
    "action": "action event operation op change",
    "weight": "weight count amount links quantity",
    "src": "src source from sender caller giver seller truster",
    "dst": "dst target to receiver recipient callee taker buyer trustee destination",
}
_STATE_WORDS = "trust|friend|follow|access|contact|(?<![a-z])(all(y|ies|iance)|ties?(?![a-z]))"
_GROUP_WORDS = "group guild clan team alliance community class"
_GRANTS = "grant granted join joined add added follow create created start accept"
_REVOKES = "revoke revoked leave left remove removed unfollow delete deleted end"
_WRITTEN_DATE = re.compile("[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}($|[ T])")
_DATE = re.compile(f"{_WRITTEN_DATE.pattern}|[0-9]{{9,}}([.][0-9]+)?$")

_TOP = """\
# A draft. Review each line marked "guessed", then run: coevo check {name}

period = "7d"  # hours, days, weeks, months or years: "12h", "1d", "2w", "1mo", "1y"
timezone = "UTC"  # of the periods, and of times that have no offset
# start = 2006-01-01  # default: the day of the first activity link
# end = 2006-09-12  # exclusive; default: just after the last one
"""
_BOTTOM = """\
[communities]
methods = ["cnm", "cpm", "leiden"]
k = 3  # the clique size of CPM
resolution = "auto"  # of Leiden; a higher number gives smaller communities
"""


def write_draft(paths: list[str], out: Path, encoding: str | None = None) -> str:
    sections, taken = [], set()
    for path in paths:
        place = Location.of(path)
        name = re.sub(r"[*?\[\]]", "", place.name.split(".")[0]).strip("-_ ") or place.parent.name
        while name in taken:
            name += "_"
        taken.add(name)
        where = redact(path) if place.uri else os.path.relpath(place.path, out.absolute().parent)
        sections.append("\n".join(_section(name, where, preview(files.find(place)[0]))) + "\n")
    try:
        with out.open("x", encoding="utf-8") as stream:
            stream.write("\n".join([_TOP.format(name=_toml(out.name)), *sections, _BOTTOM]))
    except FileExistsError:
        raise CoevoError(f"{out} exists. Move it, or name another file with --out.") from None
    except OSError as error:
        raise CoevoError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    return f"Wrote {out}. Review it, then try: coevo check {out}"


def _section(name: str, path: str, found: Preview) -> Iterator[str]:
    values = found.values
    group = next((column for column in values if _words(column) & set(_GROUP_WORDS.split())), None)
    is_groups = len(values) == 2 and group is not None
    key = name if re.fullmatch("[A-Za-z0-9_-]+", name) else _toml(name)
    yield f"[{'groups' if is_groups else 'relations'}.{key}]"
    yield f"path = {_toml(path)}  # its columns: {_toml(list(values))}"
    if not found.has_header:
        yield f"columns = {_toml(list(values))}  # the file has no header"
    if is_groups:
        roles = {"group": str(group), "node": next(column for column in values if column != group)}
    else:
        roles = _roles(values)
    for role in ("group", "node", "src", "dst", "time", "until"):
        if column := roles.get(role):
            sample = [*dict.fromkeys(value[:30] for value in values[column] if value)][:2]
            yield f"{role} = {_toml(column)}  # guessed; it holds {_toml(sample)}"
    if not is_groups:
        yield from _relation_keys(name, roles, values)


def _relation_keys(name: str, roles: dict[str, str], values: dict[str, list[str]]) -> Iterator[str]:
    actions = sorted({*values.get(roles.get("action", ""), ())} - {""})
    grant, revoke = (
        [value for value in actions if value.lower() in known.split()]
        for known in (_GRANTS, _REVOKES)
    )
    has_actions = bool(grant and revoke) and "until" not in roles
    lasts = "time" not in roles or "until" in roles or re.search(_STATE_WORDS, name.lower())
    kind = "state" if lasts or has_actions else "activity"
    if "time" not in roles:
        yield "time = false  # guessed: no column looks like a time, so all links are initial stock"
    yield f'kind = "{kind}"  # guessed; a "state" lasts, like trust; an "activity" is an instant'
    if has_actions:
        yield f"action = {_toml(roles['action'])}  # guessed; it holds {_toml(actions[:10])}"
        yield f"grant = {_toml(grant)}"
        yield f"revoke = {_toml(revoke)}"
    elif "action" in roles and kind == "state":
        yield f"# If {_toml(roles['action'])} tells grants from revocations, list its values:"
        yield from (f"# action = {_toml(roles['action'])}", "# grant = []", "# revoke = []")
    if "weight" in roles and kind == "activity":
        yield f"# weight = {_toml(roles['weight'])}  # if a row counts as this many links"
    yield "directed = true  # false if a link from a to b is also one from b to a"
    yield f"# min_links = {1 if kind == 'state' else 5}  # for a pair to count in detection"


def _roles(values: dict[str, list[str]]) -> dict[str, str]:
    roles: dict[str, str] = {}

    def free() -> list[str]:
        return [column for column in values if column not in roles.values()]

    dates = {column for column in values if any(map(_WRITTEN_DATE.match, values[column]))}
    for role, words in _ROLE_WORDS.items():
        # As in valid_from and valid_to.
        of_dates = {"until": "to", "time": "from"}.get(role, "")
        named = [
            column
            for column in sorted(
                free(), key=lambda name: bool(_words(name) & {"updated", "modified"})
            )
            if _words(column) & {*words.split(), of_dates if column in dates else ""}
        ]
        if role == "time" and not named:
            named = [
                column
                for column in free()
                if any(values[column]) and all(map(_DATE.match, filter(None, values[column])))
            ][-1:]
        missing_ends = len({"src", "dst"} - {*roles, role})
        if named and len(free()) > missing_ends:
            roles[role] = named[0]
    for end in (end for end in ("src", "dst") if end not in roles):
        roles[end] = min(
            free(), key=lambda column: (column in dates, _numbers_rows(column, values))
        )
    return roles


def _numbers_rows(column: str, values: dict[str, list[str]]) -> bool:
    """Like id or trade_id, but not user_id where friend_id stands beside it."""
    is_only_id = len(values) > 3 and [other for other in values if "id" in _words(other)] == [
        column
    ]
    return is_only_id or column.lower() in ("id", "index", "row")


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", re.sub("([a-z])([A-Z])", r"\1 \2", name).lower()))


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
