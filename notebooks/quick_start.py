# Databricks notebook source
# MAGIC %md
# MAGIC # Quick start
# MAGIC
# MAGIC Simulate a small game in which a community's bursts of trade come two weeks before its
# MAGIC bursts of trust, run the study, and see whether it finds that. Open this notebook from a Git
# MAGIC folder that holds the repository, or run it as `python notebooks/quick_start.py`.

# COMMAND ----------

# MAGIC %pip install --quiet ..

# COMMAND ----------

# MAGIC %restart_python

# COMMAND ----------

import os
from pathlib import Path

import coevo_spark as coevo
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import DEMO

# On Databricks, results go to a volume, which the driver and the executors share. Name yours here.
VOLUME = "/Volumes/main/default/coevo"
folder = (
    Path(VOLUME if "DATABRICKS_RUNTIME_VERSION" in os.environ else "coevo-results") / "quick_start"
)
# A plain script has neither, and runs on the embedded engine.
spark, display = globals().get("spark"), globals().get("display", print)

# COMMAND ----------

# MAGIC %md
# MAGIC ## A log and its study file
# MAGIC A study names the relations. A *state* lasts, like trust; an *activity* is an instant.

# COMMAND ----------

study_file = write_world(DEMO, folder / "input")
print(study_file.read_text())

# COMMAND ----------

# MAGIC %md
# MAGIC ## Run it
# MAGIC The result opens with its answers. `report.html` in its folder has every figure.

# COMMAND ----------

result = coevo.run(coevo.Study.from_toml(study_file), folder / "run", spark=spark, overwrite=True)
display(result)

# COMMAND ----------

result.plot("lag_profile", basis="trust")

# COMMAND ----------

# MAGIC %md
# MAGIC ## Come back later
# MAGIC `load` opens a finished run. Its tables are Spark DataFrames, and any figure can be saved.

# COMMAND ----------

stored = coevo.load(folder / "run", spark=spark)
stored.plot("connectivity", basis="trust").save(folder / "connectivity.pdf")
display(stored.lead_lag.select("basis", "method", "leader", "lag", "p_adjusted").toPandas())
