"""A table's figures, from whichever trials are on file."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from scipy.stats import binomtest

from foldback_tools.comparisons.records import Records
from foldback_tools.comparisons.tables import Row, Table
from foldback_tools.metrics import summarize

Figures = dict[str, Any]
"""The metrics of `eval`, with `case`, `method`, `fs_interval` and `paper_fs`."""


def interval(successes: int, trials: int) -> tuple[float, float] | None:
    """Wilson's, at 95%."""
    if not trials:
        return None
    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return float(low), float(high)


def _results(row: Row, records: Records) -> list[dict[str, Any]]:
    """In the order of their seeds."""
    found = {
        scene.seed: result
        for (scene, method), result in records.results.items()
        if method == row.method and scene == row.scene(scene.seed)
    }
    return [found[seed] for seed in sorted(found)]


def _pooled(case: str, rows: Sequence[Row], records: Records) -> Figures:
    """The rows weigh equally: each gives as many trials as the one with the fewest."""
    columns = zip(*(_results(row, records) for row in rows), strict=False)
    results = [result for column in columns for result in column]
    paper = [row.paper_fs for row in rows if row.paper_fs is not None]
    return {
        "case": case,
        "method": rows[0].label,
        **summarize(results),
        "fs_interval": interval(sum(result["success"] for result in results), len(results)),
        "paper_fs": sum(paper) / len(paper) if paper else None,
    }


def table_figures(table: Table, records: Records) -> list[Figures]:
    figures = [_pooled(row.case, [row], records) for row in table.rows]
    if table.mean:
        for label in dict.fromkeys(row.label for row in table.rows):
            rows = [row for row in table.rows if row.label == label]
            figures.append(_pooled(table.mean, rows, records))
    return figures


def monitor_figures(records: Records) -> dict[str, Any]:
    """Its verdicts against the simulator's truth, over every trial on file."""
    totals = sum((Counter(result["counts"]) for result in records.results.values()), Counter[str]())
    shares = {
        "monitor_caught": (totals["caught"], totals["judged_failed"]),
        "monitor_false_alarms": (totals["false_alarms"], totals["judged_good"]),
    }
    return {
        name: {"count": count, "of": among, "interval": interval(count, among)}
        for name, (count, among) in shares.items()
    }
