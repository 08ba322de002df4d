# Databricks notebook source
# MAGIC %md
# MAGIC # Your own DataFrames and groups
# MAGIC
# MAGIC A study needs no files. This one takes a company's mentorships and messages as DataFrames,
# MAGIC and measures its teams beside the communities that it finds.

# COMMAND ----------

# MAGIC %pip install --quiet ..

# COMMAND ----------

# MAGIC %restart_python

# COMMAND ----------

import os
from pathlib import Path

import numpy as np
import pandas as pd

import coevo_spark as coevo

# On Databricks, results go to a volume, which the driver and the executors share. Name yours here.
VOLUME = "/Volumes/main/default/coevo"
folder = (
    Path(VOLUME if "DATABRICKS_RUNTIME_VERSION" in os.environ else "coevo-results") / "own_data"
)
# A plain script has neither, and runs on the embedded engine.
spark, display = globals().get("spark"), globals().get("display", print)

# COMMAND ----------

# MAGIC %md
# MAGIC ## The data
# MAGIC These are made up. Put your own in their place: pandas frames, or Spark frames such as
# MAGIC `spark.table("main.hr.messages")`.

# COMMAND ----------

rng = np.random.default_rng(0)
TEAMS, TEAM_SIZE = 40, 8
people = np.arange(TEAMS * TEAM_SIZE)
teams = pd.DataFrame({"team": [f"team {n // TEAM_SIZE}" for n in people], "person": people})


def made_up_links(count: int, columns: list[str]) -> pd.DataFrame:
    """Nine in ten stay within a team."""
    one = rng.choice(people, count)
    teammate = one // TEAM_SIZE * TEAM_SIZE + rng.integers(TEAM_SIZE, size=count)
    other = np.where(rng.random(count) < 0.9, teammate, rng.choice(people, count))
    time = pd.Timestamp("2025-01-06") + pd.to_timedelta(rng.integers(182 * 24, size=count), "h")
    return pd.DataFrame(dict(zip(columns, (one, other, time), strict=True)))


mentorships = made_up_links(700, ["mentor", "mentee", "since"])
messages = made_up_links(20_000, ["sender", "recipient", "sent_at"])
messages["channel"] = rng.choice(["chat", "bot"], len(messages), p=[0.9, 0.1])
if spark:
    messages = spark.createDataFrame(messages)

# COMMAND ----------

# MAGIC %md
# MAGIC ## The study
# MAGIC It has the keys of a study file. A relation or group without a `path` takes the frame of
# MAGIC its name. The summary accounts for every row that was left out.

# COMMAND ----------

study = coevo.Study(
    period="1w",
    relations={
        "mentorship": {"kind": "state", "src": "mentor", "dst": "mentee", "time": "since"},
        "message": {
            "kind": "activity",
            "src": "sender",
            "dst": "recipient",
            "time": "sent_at",
            "where": "channel = 'chat'",
        },
    },
    groups={"teams": {"group": "team", "node": "person"}},
)
frames = {"mentorship": mentorships, "message": messages, "teams": teams}
result = coevo.run(study, folder, spark=spark, frames=frames, overwrite=True)
display(result)

# COMMAND ----------

# MAGIC %md
# MAGIC ## The teams, measured like communities

# COMMAND ----------

result.plot("ratio", basis="teams")

# COMMAND ----------

result.plot("community_links", basis="teams", community=0)

# COMMAND ----------

# MAGIC %md
# MAGIC ## Questions of your own
# MAGIC The tables are Spark DataFrames. Which teams send the most messages across their border?

# COMMAND ----------

outward = (
    result.series.where("basis = 'teams' AND relation = 'message'")
    .join(result.communities, ["basis", "method", "community"], "inner")
    .groupBy("label")
    .sum("internal", "peripheral")
    .toDF("team", "inside", "across")
    .orderBy("across", "team", ascending=[False, True])
    .limit(5)
    .toPandas()
)
display(outward)
