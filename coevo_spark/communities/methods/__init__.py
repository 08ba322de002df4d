"""The detection methods. Importing them imports neither numba, pyspark nor pydantic."""

from typing import TYPE_CHECKING

from coevo_spark.communities.methods.cnm import CNM
from coevo_spark.communities.methods.cpm import CPM
from coevo_spark.communities.methods.leiden import Leiden
from coevo_spark.communities.methods.method import Method

if TYPE_CHECKING:
    from coevo_spark.study import Communities

__all__ = ["CNM", "CPM", "METHODS", "Leiden", "Method", "methods_of"]

METHODS: dict[str, type[Method]] = {method.name: method for method in (CNM, CPM, Leiden)}


def methods_of(settings: "Communities", seed: int = 0) -> list[Method]:
    """The methods that a study's `[communities]` section asks for, in its order.

    >>> methods_of(Communities(methods=["cnm", "cpm"], k=4))
    [CNM(), CPM(k=4)]
    """
    return [METHODS[name].from_settings(settings, seed) for name in settings.methods]
