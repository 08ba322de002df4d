"""A finished run, for Python."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from coevo_spark.engine.choice import choose
from coevo_spark.store.catalog import publish
from coevo_spark.store.finished import StoredRun
from coevo_spark.store.locations import Location
from coevo_spark.store.schemas import columns

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from pyspark.sql import DataFrame

    from coevo_spark.citation import MethodsText
    from coevo_spark.engine.engine import Engine
    from coevo_spark.report.figure import Figure


def load(out: str | os.PathLike[str], spark: Any = None) -> "Result":
    """Open a finished run.

    Parameters
    ----------
    out
        Its folder: a path or a URI. It may be from any earlier release.
    spark
        The session whose DataFrames the tables become. Without one, the running session is used,
        or else the embedded engine, which starts only when a DataFrame is asked for.

    Returns
    -------
    Result

    Examples
    --------
    >>> coevo.load("results").to_pandas("sets")
    """
    engine = choose(spark) if spark else None
    return Result(engine.locate(out) if engine else Location.of(out), engine)


class Result:
    """A finished run, as `run` and `load` return it.

    Each table is an attribute that holds a Spark DataFrame. Printing a result gives its answers.

    Examples
    --------
    >>> result = coevo.load("results")
    >>> result.series.where("relation = 'trade'").show()
    """

    def __init__(self, folder: Location, engine: "Engine | None") -> None:
        self.folder = folder
        self.stored = StoredRun.open(folder)
        self._given_engine = engine

    @property
    def info(self) -> dict[str, Any]:
        """What run.json holds."""
        return self.stored.info

    @property
    def tables(self) -> list[str]:
        """The names that `table` and `to_pandas` take."""
        return sorted(self.stored.folders)

    def table(self, name: str) -> "DataFrame":
        """A table on the engine.

        Parameters
        ----------
        name
            One of `tables`.

        Returns
        -------
        pyspark.sql.DataFrame

        Examples
        --------
        >>> result.table("members").groupBy("basis", "method").count().show()
        """
        folder = self.stored.folder_of(name)
        frame = self._engine.read(folder, self.info["tables"][name])
        # Spark puts a partition column last, whatever the schema says.
        return frame.select(*columns(self.info["tables"][name]))

    def to_pandas(self, name: str) -> "pd.DataFrame":
        """A table in this process's memory. It needs no session.

        Parameters
        ----------
        name
            One of `tables`.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> result.to_pandas("network").query("relation == 'trade'")
        """
        return self.stored.read(name).to_pandas()

    def export(self, name: str, to: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write a table as one file, with dates and labels filled in. It needs no session.

        Parameters
        ----------
        name
            One of `tables`.
        to
            A file on this machine that ends in .csv, .xlsx or .parquet.
        overwrite
            Replace the file if it exists.

        Examples
        --------
        >>> result.export("members", "members.xlsx")
        """
        from coevo_spark.export.tables import export_table

        export_table(self.stored, name, to, overwrite)

    def to_networkx(self, relation: str) -> "nx.Graph":
        """A relation's detection graph, with its nodes' communities. It needs no session.

        Parameters
        ----------
        relation
            Its name in the study.

        Returns
        -------
        networkx.Graph
            A node has an attribute such as "trust_cnm" for each set in which it has a community.

        Examples
        --------
        >>> result.to_networkx("trade").nodes["ann"]["trust_cnm"]
        """
        from coevo_spark.export.graphs import detection_graph

        return detection_graph(self.stored, relation)

    def methods(self) -> "MethodsText":
        """What this run did, with references, as a draft for a paper's methods section.

        Returns
        -------
        MethodsText
            It prints as plain text, and has the lists `paragraphs` and `references`.

        Examples
        --------
        >>> print(result.methods())
        """
        from coevo_spark.citation import methods_text

        return methods_text(self.stored)

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes."""
        from coevo_spark.report.figures import figure_names

        return figure_names(self.stored)

    def plot(self, name: str, *, member_ids: bool = False, **options: Any) -> "Figure":
        """One of the report's figures. It needs no session.

        Parameters
        ----------
        name
            One of `plots`.
        member_ids
            Name the members in the picture of a single community.
        **options
            The figure's controls: basis, size_group, threshold, pair, kind, measure, method,
            model and community, which is a number or a given group's label. One that is left out
            takes the value that the report starts with.

        Returns
        -------
        Figure

        Examples
        --------
        >>> result.plot("connectivity", basis="trust").save("connectivity.pdf")
        """
        from coevo_spark.report.plot import plot

        return plot(self.stored, name, member_ids, options)

    def publish(self, schema: str, overwrite: bool = False) -> None:
        """Save every table in the session's catalog, under its own name.

        Parameters
        ----------
        schema
            An existing schema, such as "main.guilds".
        overwrite
            Replace the tables that an earlier run published there.

        Examples
        --------
        >>> coevo.load("/Volumes/main/guilds/results", spark).publish("main.guilds")
        """
        publish(self._engine, {name: self.table(name) for name in self.tables}, schema, overwrite)

    @cached_property
    def _engine(self) -> "Engine":
        return self._given_engine or choose()

    def __getattr__(self, name: str) -> "DataFrame":
        if name != "stored" and name in self.stored.folders:
            return self.table(name)
        raise AttributeError(f"A result has no {name!r}. Its tables are in result.tables.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        from coevo_spark.report.summary import summarise

        return summarise(self.stored, self.folder)

    def _repr_html_(self) -> str:
        from coevo_spark.report.overview import notebook_summary

        return notebook_summary(self.stored, self.plots)
