"""A table's figures, from whichever trials are on file."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from scipy.stats import binomtest

from foldback_tools.trials.comparisons.records import Records
from foldback_tools.trials.comparisons.tables import Row, Table
from foldback_tools.trials.metrics import summarize

Figures = dict[str, Any]
"""The metrics of `eval`, with `case`, `method`, `fs_interval`, `paper_fs` and `paired`."""
_BySeed = dict[int, dict[str, Any]]


def interval(successes: int, trials: int) -> tuple[float, float] | None:
    """Wilson's, at 95%."""
    if not trials:
        return None
    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return float(low), float(high)


def sign_test(own: Sequence[bool], other: Sequence[bool]) -> dict[str, Any]:
    """The paired trials that only one of two methods passed, and McNemar's exact test of them."""
    changes = Counter(a - b for a, b in zip(own, other, strict=True))
    won, lost = changes[1], changes[-1]
    p = float(binomtest(won, won + lost).pvalue) if won + lost else 1.0
    return {"pairs": len(own), "won": won, "lost": lost, "p": p}


def _results(row: Row, records: Records) -> _BySeed:
    return {
        scene.seed: result
        for (scene, method), result in records.results.items()
        if method == row.method and scene == row.scene(scene.seed)
    }


def _on_shared_seeds(columns: Sequence[_BySeed]) -> list[dict[str, Any]]:
    """So that the columns weigh equally."""
    seeds = sorted(set.intersection(*map(set, columns)))
    return [column[seed] for column in columns for seed in seeds]


def _paired(own: Sequence[_BySeed], first: Sequence[_BySeed]) -> dict[str, Any] | None:
    results = [result["success"] for result in _on_shared_seeds([*own, *first])]
    pairs = len(results) // 2
    return sign_test(results[:pairs], results[pairs:]) if pairs else None


def _pooled(case: str, rows: Sequence[Row], first: Sequence[Row], records: Records) -> Figures:
    own, others = ([_results(row, records) for row in each] for each in (rows, first))
    results = _on_shared_seeds(own)
    paper = [row.paper_fs for row in rows if row.paper_fs is not None]
    return {
        "case": case,
        "method": rows[0].label,
        **summarize(results),
        "fs_interval": interval(sum(result["success"] for result in results), len(results)),
        "paper_fs": sum(paper) / len(paper) if paper else None,
        "paired": None if rows == first else _paired(own, others),
    }


def table_figures(table: Table, records: Records) -> list[Figures]:
    firsts = {row.case: row for row in reversed(table.rows)}
    figures = [_pooled(row.case, [row], [firsts[row.case]], records) for row in table.rows]
    if table.mean:
        labels = dict.fromkeys(row.label for row in table.rows)
        groups = [[row for row in table.rows if row.label == label] for label in labels]
        figures += [_pooled(table.mean, rows, groups[0], records) for rows in groups]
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
