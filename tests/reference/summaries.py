"""Curves over the communities of a size group, and their summaries."""

from collections import defaultdict

from tests.reference.measures import quotient

TREND_MEASURES = ("connectivity", "ratio_sum", "ratio_mean", "ratio_pooled")
OVERLAP_MEASURES = ("directed_mean", "undirected_mean", "directed_pooled", "undirected_pooled")


def mean(values):
    return quotient(sum(values), len(values))


def column(rows, name):
    return [row[name] for row in rows if row[name] is not None]


def grouped(rows, *keys):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return [(dict(zip(keys, values, strict=True)), group) for values, group in groups.items()]


def by_size_group(community_set, rows, *keys):
    """Each row counts in its community's size group and in "all"."""
    doubled = [
        {**row, "size_group": size_group}
        for row in rows
        for size_group in (community_set.communities[row["community"]].size_group, "all")
    ]
    return grouped(doubled, "basis", "method", "size_group", *keys)


def trend_rows(community_set, series):
    for key, rows in by_size_group(community_set, series, "relation", "period"):
        ratios = column(rows, "ratio")
        peripheral, internal = sum(column(rows, "peripheral")), sum(column(rows, "internal"))
        yield {
            **key,
            "communities": len(rows),
            "connectivity": mean(column(rows, "connectivity")),
            "ratio_sum": sum(ratios) if ratios else None,
            "ratio_mean": mean(ratios),
            "ratio_pooled": quotient(peripheral, internal),
        }


def overlap_trend_rows(community_set, overlap):
    def pooled(rows, share):
        return quotient(sum(row[share] * row["links"] for row in rows), sum(column(rows, "links")))

    for key, rows in by_size_group(community_set, overlap, "activity", "state", "period"):
        yield {
            **key,
            "directed_mean": mean(column(rows, "directed")),
            "undirected_mean": mean(column(rows, "undirected")),
            "directed_pooled": pooled(rows, "directed"),
            "undirected_pooled": pooled(rows, "undirected"),
        }


def slope(points):
    mean_x, mean_y = mean(points.keys()), mean(points.values())
    return quotient(
        sum((x - mean_x) * (y - mean_y) for x, y in points.items()),
        sum((x - mean_x) ** 2 for x in points),
    )


def trend_summary_rows(trends, overlap_trends, window, static):
    tables = (
        ([{**row, "state": None} for row in trends], TREND_MEASURES),
        ([{**row, "relation": row["activity"]} for row in overlap_trends], OVERLAP_MEASURES),
    )
    for table, measures in tables:
        for key, rows in grouped(table, "basis", "method", "size_group", "relation", "state"):
            for measure in measures:
                points = {
                    row["period"]: row[measure]
                    for row in rows
                    if row["period"] in window.complete and row[measure] is not None
                }
                yield {
                    **key,
                    "measure": measure,
                    "mean": mean(points.values()),
                    "maximum": max(points.values(), default=None),
                    "slope": None if key["relation"] in static else slope(points),
                }
