"""Formats that are known and not read, each with a way to one that is."""

from coevo_spark.errors import CoevoError

_EDGES = "networkx.to_pandas_edgelist(networkx.read_{}(FILE)).to_csv(NEW, index=False)"
_GEPHI = "Open it in Gephi, and export the table of edges from the Data Laboratory"
_FORMATS = {
    "rds": ("an R object", "In R: write.csv(readRDS(FILE), NEW, row.names = FALSE)"),
    "rda rdata": ("an R workspace", "In R, load it and save the table with write.csv"),
    "sav zsav por": ("an SPSS file", "In SPSS, save it as CSV or as a Stata file"),
    "sas7bdat xpt": ("a SAS file", "In SAS, save it as CSV with PROC EXPORT"),
    "graphml": ("GraphML", f"In Python: {_EDGES.format('graphml')}"),
    "gexf": ("GEXF", _GEPHI),
    "gml": ("GML", _GEPHI),
    "paj": ("a Pajek file", _GEPHI),
    "mat": ("a MATLAB file", "In MATLAB, save a table of the links with writetable"),
    "pkl pickle": ("a Python pickle", "In Python, save the table with to_parquet"),
    "npy npz h5 hdf5": ("a file of arrays", "In Python, save a table of the links as Parquet"),
    "orc avro": ("ORC or Avro", "Load it with Spark, and give it in frames or save it as Parquet"),
    "mdb accdb": ("an Access database", "In Access, export the table to Excel or as text"),
    "duckdb": ("a DuckDB database", "In DuckDB: COPY the_table TO 'links.parquet'"),
    "sql": ("an SQL script", "Load it into a database, and export the table as CSV"),
    "xml": ("XML", "Save its records as CSV, for example with pandas.read_xml"),
    "numbers": ("a Numbers document", "In Numbers, export it to Excel"),
    "tar tgz 7z rar": ("an archive", "Unpack it"),
}
_BY_SUFFIX = {suffix: found for names, found in _FORMATS.items() for suffix in names.split()}


def refuse_unread(suffix: str) -> None:
    if suffix in _BY_SUFFIX:
        name, way_out = _BY_SUFFIX[suffix]
        raise CoevoError(
            f"it is {name}, which coevo does not read. {way_out}. Then use the new file."
        )
