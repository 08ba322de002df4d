"""Bad rows: kept in the table `rejected`, or shown in the message that stops the run."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.formats.names import LINE, TEXT_KEYS
from coevo_spark.reading.formats.summary_lines import SUMMARY_MARK, SUMMARY_REASON
from coevo_spark.reading.rows import Parsed
from coevo_spark.reading.times.columns import shown_cells, shown_names
from coevo_spark.store.schemas import Table, columns
from coevo_spark.store.workspace import Workspace

REJECTED = Table(
    "rejected",
    "relation string, reason string",
    "src string, dst string, time string, until string, action string, weight string, "
    "group string, node string, attributes string, line string",
)
_CELLS = list(columns(REJECTED.values))
# Rows that are bad for these reasons could be no link under any keys.
_NO_LINKS = (SUMMARY_REASON, *(f"{key} is empty" for key in (*TEXT_KEYS, "time")))
_FEW_ROWS, _FEW_OF_ALL = 20, 0.01


def rejected_rows(
    workspace: Workspace, file: str, name: str, parsed: Parsed, judged: DataFrame
) -> DataFrame:
    is_bad = F.col("reason").isNotNull()
    cells = (F.when(is_bad, shown_cells(parsed.source, key)).alias(key) for key in _CELLS)
    # A filter on the judged rows would be pushed down, and repeat all parsing in each of its terms.
    marked = workspace.write_scratch(
        file, judged.select("reason", *cells), f"reason string, {REJECTED.values}"
    )
    reason = F.when(F.col(LINE).startswith(SUMMARY_MARK), SUMMARY_REASON).otherwise(F.col("reason"))
    line = F.replace(F.col(LINE), F.lit(SUMMARY_MARK), F.lit(""))
    return marked.where(is_bad).withColumns({"relation": F.lit(name), "reason": reason, LINE: line})


def refusal(parsed: Parsed, rejected: DataFrame, bad: int, read: int, may_skip: bool) -> CoevoError:
    source = parsed.source
    reasons = source.engine.collect(rejected.groupBy("reason").count().orderBy("reason"))
    lines = [f"{source.label}: {bad:,} of {read:,} rows cannot be read."]
    for reason, count in reasons:
        lines.append(f"  In {count:,}, {reason}:")
        sample = rejected.where(F.col("reason") == reason).orderBy(*_CELLS).limit(3)
        for row in source.engine.collect(sample):
            cells = (
                f"{shown_names(source, key)}={examples([row[key] or ''])}"
                for key in _CELLS
                if shown_names(source, key)
            )
            lines.append(f"    {examples([row[LINE]]) if row[LINE] else ', '.join(cells)}")
    if any(reason.endswith("unreadable") for reason, _ in reasons):
        forms = " and ".join(sorted({form.name for form in parsed.forms.values()}))
        lines.append(f"Times were read as {forms}; time_format sets another form.")
    if any(reason == "until is before time" for reason, _ in reasons):
        lines.append("A link cannot end before it starts. Check the keys time and until.")
    if any(reason.startswith("action is in") for reason, _ in reasons):
        lines.append("Add these values to grant or revoke, or leave their rows out with where.")
    doubtful = sum(count for reason, count in reasons if reason not in _NO_LINKS)
    if not may_skip:
        advice = (
            "No row is left, so bad_rows cannot skip them. Check the keys that name the columns."
        )
    elif doubtful > max(_FEW_ROWS, _FEW_OF_ALL * read):
        advice = (
            "So many are no accident, and skipping them would lose data. "
            "Look for a wrong key, or mend the file."
        )
    else:
        advice = 'Mend these rows, or set bad_rows = "skip" to count them and go on without them.'
    return CoevoError("\n".join([*lines, advice]))
