"""Running the trials that are not yet on file, and writing the tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldback_core.errors import bad_input
from foldback_core.formats.files import write_atomically
from foldback_core.settings import Method
from foldback_sim.scene import Scene
from foldback_tools.trials.comparisons.figures import monitor_figures, table_figures
from foldback_tools.trials.comparisons.pages import markdown, plot
from foldback_tools.trials.comparisons.records import Records
from foldback_tools.trials.comparisons.tables import TABLES
from foldback_tools.trials.evaluation import trial_result
from foldback_tools.trials.workers import run_all


@dataclass(frozen=True)
class Selection:
    """Which rows to run, and on which seeds. An empty choice means all."""

    seeds: range
    tables: Sequence[str] = ()
    cases: Sequence[str] = ()
    methods: Sequence[str] = ()

    def trials(self) -> list[tuple[Scene, Method]]:
        """Seed by seed, so that a run that is cut short has paired trials of every row."""
        rows = [
            row for name in chosen_among("table", self.tables, TABLES) for row in TABLES[name].rows
        ]
        cases = chosen_among("case", self.cases, [row.case for row in rows])
        rows = [row for row in rows if row.case in cases]
        labels = chosen_among("method", self.methods, [row.label for row in rows])
        rows = [row for row in rows if row.label in labels]
        return list(dict.fromkeys((r.scene(seed), r.method) for seed in self.seeds for r in rows))


def chosen_among(what: str, wanted: Sequence[str], known: Iterable[str]) -> Sequence[str]:
    names = list(dict.fromkeys(known))
    for name in wanted:
        if name not in names:
            raise bad_input(f"no {what} {name[:100]!r} here; choose from {'; '.join(names)}")
    return wanted or names


def _result(trial: tuple[Scene, Method]) -> dict[str, Any]:
    scene, method = trial
    return trial_result(method, None, scene)


def reproduce(
    selection: Selection, out: Path, workers: int | None = None, ray: str | None = None
) -> dict[str, Any]:
    """Add to `trials.jsonl` in `out`, then write `tables.md` and plots of all that it holds."""
    chosen, records = selection.trials(), Records(out / "trials.jsonl")
    wanted = [trial for trial in chosen if records.has_model(*trial)]
    missing = [trial for trial in wanted if trial not in records.results]
    out.mkdir(parents=True, exist_ok=True)
    done = len(wanted) - len(missing)
    results = tqdm(run_all(_result, missing, workers, ray), "trials", len(wanted), initial=done)
    for (scene, method), result in zip(missing, results, strict=True):
        records.add(scene, method, result)

    tables = {name: table_figures(table, records) for name, table in TABLES.items()}
    for name, rows in tables.items():
        if measured := [row for row in rows if row["trials"]]:
            write_atomically(out / f"{name}.png", plot(TABLES[name].title, measured))
    monitor = monitor_figures(records)
    write_atomically(out / "tables.md", markdown(tables, monitor).encode())
    return {
        "simulated": True,
        "page": str(out / "tables.md"),
        "trials": len(records.results),
        "added": len(missing),
        "without_a_model": len(chosen) - len(wanted),
        "outdated": records.outdated,
        "damaged_lines": records.damaged_lines,
        "tables": tables,
        "monitor": monitor,
    }
