# Databricks notebook source
# MAGIC %md
# MAGIC # The paper's analysis, step by step
# MAGIC
# MAGIC Singhal, Roy and Srivastava ("Understanding Co-evolution in Large Multi-relational Social
# MAGIC Networks") studied trust and trade among the players of an online game. This notebook takes
# MAGIC their steps in a simulated world in which **the two relations' bursts are independent**, so
# MAGIC you can see what each step shows when neither leads.

# COMMAND ----------

# MAGIC %pip install --quiet ..

# COMMAND ----------

# MAGIC %restart_python

# COMMAND ----------

import os
from pathlib import Path

import pandas as pd

import coevo_spark as coevo
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World

# On Databricks, results go to a volume, which the driver and the executors share. Name yours here.
VOLUME = "/Volumes/main/default/coevo"
folder = Path(VOLUME if "DATABRICKS_RUNTIME_VERSION" in os.environ else "coevo-results") / "paper"
# A plain script has neither, and runs on the embedded engine.
spark, display = globals().get("spark"), globals().get("display", print)

# COMMAND ----------

# MAGIC %md
# MAGIC ## 1. Two networks over the same players
# MAGIC `scale=1` gives the paper's size. `state_signal="level"` seeks events in the number of live
# MAGIC trust links, as the paper's headline table seems to; step 7 tries the default, their change.

# COMMAND ----------

logs = write_world(World(scale=0.05, seed=1), folder / "input").parent
keys = {
    "period": "7d",
    "start": "2006-01-01",
    "end": "2006-09-17",
    "relations": {
        "trust": {"kind": "state", "path": logs / "trust.csv"},
        "trade": {"kind": "activity", "path": logs / "trade.csv", "min_links": 5},
    },
}
study = coevo.Study(**keys, events={"state_signal": "level"})
result = coevo.run(study, folder / "run", spark=spark, overwrite=True)
result.plot("node_overlap")

# COMMAND ----------

# MAGIC %md
# MAGIC ## 2. Communities, by two definitions
# MAGIC CNM puts every node in one community. CPM joins triangles that share a side, so it skips
# MAGIC loose nodes and may put a node in two. Both also work on a plain table of edges: here, two
# MAGIC triangles that meet in `c`, and a loose `f`.

# COMMAND ----------

edges = pd.DataFrame({"src": list("abccdee"), "dst": list("bcadecf")})
for method in (coevo.cnm, coevo.cpm):
    print(method.__name__, method(edges).groupby("community")["node"].agg(list).tolist())

result.plot("sizes", basis="trust")

# COMMAND ----------

# MAGIC %md
# MAGIC Both methods find communities in random links too. So, beyond the paper, pairs that were
# MAGIC hidden from the detection judge them against chance. CPM's fail here: these guilds are
# MAGIC chains of triangles, which break where a pair is hidden.

# COMMAND ----------

result.plot("cohesion", basis="trust")

# COMMAND ----------

# MAGIC %md
# MAGIC ## 3. Connectivity
# MAGIC The whole network is very sparse. Inside communities, links are denser by orders of
# MAGIC magnitude, and denser by CPM than by CNM.

# COMMAND ----------

result.plot("network")

# COMMAND ----------

result.plot("connectivity", basis="trust", size_group="4-9")

# COMMAND ----------

# MAGIC %md
# MAGIC ## 4. Overlap: how much trade runs along trust
# MAGIC The paper counts only the links inside communities. Their share is far higher than that of
# MAGIC all links, which the second figure sets beside chance.

# COMMAND ----------

result.plot("overlap", basis="trust", measure="mean")

# COMMAND ----------

result.plot("network_overlap")

# COMMAND ----------

# MAGIC %md
# MAGIC ## 5. Links across the border, for each link inside

# COMMAND ----------

result.plot("ratio", basis="trust")

# COMMAND ----------

# MAGIC %md
# MAGIC ## 6. Sudden jumps and drops

# COMMAND ----------

result.plot("event_counts", basis="trust")

# COMMAND ----------

result.plot("community_series", basis="trust", method="cpm", community=0, threshold=1.5)

# COMMAND ----------

# MAGIC %md
# MAGIC ## 7. Which jump comes first?
# MAGIC Trade jumps first in most communities, as in the paper, although nothing here makes it
# MAGIC lead: a level that keeps growing is highest at the end. The black marks show that series
# MAGIC paired at random give nearly the same.

# COMMAND ----------

result.plot("precedence", basis="trust", threshold=1.0)

# COMMAND ----------

# MAGIC %md
# MAGIC With the change of trust as its signal, that imbalance shrinks. `resume=True` computes only
# MAGIC what the new setting touches.

# COMMAND ----------

result = coevo.run(coevo.Study(**keys), folder / "run", spark=spark, resume=True)
result.plot("precedence", basis="trust", threshold=1.0)

# COMMAND ----------

# MAGIC %md
# MAGIC ## 8. The lead-lag test
# MAGIC The verdict comes from lagged correlations, and it finds no lead here. Add `leader="trade"`
# MAGIC and `share=0.7` to the world in step 1 to plant one. A lead is order in time, not cause.

# COMMAND ----------

display(result.to_pandas("lead_lag")[["basis", "method", "leader", "p_adjusted", "detectable"]])
result.plot("lag_profile", basis="trust")
