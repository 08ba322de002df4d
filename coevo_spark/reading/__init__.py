"""From the users' logs to rows with integer keys, each of them accounted for.

Start at `logs.py`, which takes these steps for all sources:

1. Open. `files` finds the files, and `decoding` turns each of the `formats/` into Parquet, unless
   the engine can read it as it is. `sources` unites the parts as one frame, an `Opened`.
   `shared_sources` lets several relations use one decoding.
2. Number the ids. `nodes` gives each id in the `id_columns` a key. `ids` holds the rules for their
   spelling, `lists` those for several receivers in a cell, and `totals` finds summary lines.
3. Judge the rows. `rows` reads their `cells`, `numbers` and `times/`, applies `where` with its
   `filters/`, and gives each row a status. `repeats` writes the links, and `people` the rest.
4. Account for them: `row_counts`, `rejects` and `id_checks`.

`stage.py` then lays out the periods, with `model/window.py` and `model/observation.py`. Outside a
run, `preview` looks at a file for `coevo init`, and `stamps` tells whether files have changed.
"""
