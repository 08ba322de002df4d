"""The syntax tree of a `where` filter."""

from typing import Any

import sqlglot
from sqlglot import exp

from coevo_spark.errors import CoevoError

ORDERINGS = {"gt", "gte", "lt", "lte", "between"}
COMPARISONS = {*ORDERINGS, "eq", "neq", "nullsafeeq", "nullsafeneq", "in"}
CHOICES = {"coalesce", "greatest", "least", "nullif"}
# Engines walk an expression by recursion, and the embedded one crashes when its stack is full.
_DEEPEST = 40


def parse(name: str, where: str) -> Any:
    try:
        tree = exp.Paren(this=sql_node(where))
    except (sqlglot.errors.SqlglotError, RecursionError):
        tree = None
    if tree is None or tree.find(exp.Select, exp.AggFunc, exp.Window):
        raise CoevoError(
            f'{name}: where = {shown(where)} is no SQL condition on one row, like "level >= 2". '
            "Put `backticks` around names with spaces, and 'single quotes' around text."
        )
    for column in [node for node in tree.find_all(exp.Column) if node.table]:
        dotted = ".".join(part.name for part in column.parts)  # one name, as in the other keys
        column.replace(exp.column(dotted, quoted=True))
    for chain in [node for node in tree.find_all(exp.And, exp.Or) if not node.same_parent]:
        chain.replace(_balanced(type(chain), list(chain.flatten(unnest=False))))
    level = [tree]
    for _ in range(_DEEPEST):
        level = [child for node in level for child in node.iter_expressions()]
    if level:
        raise CoevoError(
            f"{name}: where = {shown(where)} is nested more than {_DEEPEST} deep. "
            "Shorten it, for example with IN (...)."
        )
    return tree


def shown(where: str) -> str:
    return repr(where if len(where) <= 300 else f"{where[:297]}...")


def columns(tree: Any) -> list[Any]:
    """Each has in `meta` the key under which the source holds it."""
    found: list[Any] = list(tree.find_all(exp.Column, bfs=False))
    keys: dict[str, str] = {}
    for node in found:
        node.meta["key"] = keys.setdefault(node.name, f"where_{len(keys)}")
    return found


def kind(node: Any) -> str:
    """sqlglot's name for an operation, or the function's own where sqlglot has none."""
    return str(node.name.lower() if node.key == "anonymous" else node.key)


def is_in(node: Any, *kinds: str) -> bool:
    """Whether it is an operand of one of these."""
    return bool(node.parent and node.parent.key in kinds)


def is_compared(node: Any) -> bool:
    return is_in(node, *COMPARISONS)


def with_brackets(node: Any) -> Any:
    while is_in(node, "paren"):
        node = node.parent
    return node


def siblings(node: Any) -> list[Any]:
    return [other for other in node.parent.iter_expressions() if other is not node]


def is_passed_on(node: Any) -> bool:
    """Whether the parent's value may be this node's, as in coalesce(...) or a branch of CASE."""
    return is_in(node, "paren", *CHOICES) or (is_in(node, "if", "case") and node.arg_key != "this")


def outermost(node: Any) -> Any:
    """The widest expression whose value may be this node's."""
    while is_passed_on(node):
        node = node.parent
    return node


def alternatives(node: Any) -> list[Any]:
    """The reverse of `outermost`: the innermost expressions whose value this one may have."""
    inner = [child for child in node.iter_expressions() if is_passed_on(child)]
    return [found for child in inner for found in alternatives(child)] or [node]


def peers(node: Any) -> list[Any]:
    """What a value is compared with, or may stand in for."""
    outer = outermost(node)
    sides = outer.parent.iter_expressions() if is_compared(outer) else [outer]
    return [found for side in sides for found in alternatives(side) if found is not node]


def is_ordered(node: Any) -> bool:
    outer = outermost(node)
    return outer.key in ("greatest", "least") or is_in(outer, *ORDERINGS)


def _balanced(connector: Any, terms: list[Any]) -> Any:
    if len(terms) == 1:
        return terms[0]
    left, right = terms[: len(terms) // 2], terms[len(terms) // 2 :]
    both = connector(this=_balanced(connector, left), expression=_balanced(connector, right))
    return exp.Paren(this=both)


def sql_node(sql: str) -> Any:
    return sqlglot.condition(sql, dialect="spark")
