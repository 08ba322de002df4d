"""Sizes past which a study is refused before the heavy work. docs/input.md states them."""

MAX_RELATIONS = 30
MAX_NODES = 2_000_000_000
MAX_PERIODS = 10_000
MAX_THRESHOLDS = 20
MAX_LINE_BYTES = 1 << 20
MAX_EMBEDDED_SERIES_ROWS = 500_000_000
