"""Co-evolution of several relations inside communities, on Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coevo_spark.communities.api import cnm, cpm, leiden
    from coevo_spark.errors import CoevoError
    from coevo_spark.pipeline.run import run
    from coevo_spark.result import Result, load
    from coevo_spark.study import Study

__version__ = "0.3.0"
__all__ = ["CoevoError", "Result", "Study", "cnm", "cpm", "leiden", "load", "run"]

# Imported on first use: detection needs no pyspark, and `coevo --help` needs nothing.
_HOMES = {
    "CoevoError": "errors",
    "Result": "result",
    "Study": "study",
    "cnm": "communities.api",
    "cpm": "communities.api",
    "leiden": "communities.api",
    "load": "result",
    "run": "pipeline.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
