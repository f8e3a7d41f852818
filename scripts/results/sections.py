"""The generated parts of the pages. Whatever has no trials is left out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from statistics import mean, median
from typing import Any

from foldback_core.types import GARMENTS
from foldback_tools.trials.comparisons.figures import interval, sign_test
from foldback_tools.trials.comparisons.tables import TABLES

from ..reference.markdown import blocks, code, table
from .records import Record, Recorded
from .rows import DEPTHS, FIT, PAPER_METHODS, ROWS

Trials = Sequence[Record]
_MARGIN = 0.25  # of a limit of `neat`, within which a fold is a close call
_TITLES = ("Napkin", "Towel", "Pants", "T-shirt", "Shirt", "Long T-shirt", "All six")
_MORE = {
    "more-categories": "`hoodie`, `sleeveless` and `skirt`",
    "real-outlines": "Real outlines as `other`",
    "thirds": "Towels and T-shirts with `--fold thirds`",
    "fit": f"Adult T-shirts with `--fit {FIT[0]}x{FIT[1]}`, neat and within that size",
    "own-recipe": "Towels and T-shirts with a lab's recipe",
    "stiff": "Towels with `--size 0.5x0.9 --bending 0.019`",
    "turned": "All six at any turn, with `--recognise on`",
    "mujoco": "T-shirts with `--physics mujoco`, on which no model trained",
}
_PEOPLE = {
    "visitor-before": "`--visitor before`",
    "visitor-during": "`--visitor during`",
    "visitor-after": "`--visitor after --put-aside`",
    "visitor-heaps": "`--visitor during --start crumpled`",
    "clutter": "`--clutter 3`",
    "clutter-aside": "`--clutter 3 --put-aside`",
    "clutter-heaps": "`--clutter 3 --start crumpled`",
    "clutter-clear": "Up to three things, 15 cm clear of every motion",
}
_PLANNER_JOBS = ("repair", "refine")
_SPEED = (
    (
        "The small DP3's inference, over our whole repair",
        "`simple_dp3_ms` over `repair_ms`",
        "{repair_ratio:.1f}",
        "{simple_dp3_ms:.0f} and {repair_ms:.0f} ms",
    ),
    (
        "The same, over our refinement",
        "`simple_dp3_ms` over `refine_ms`",
        "{refine_ratio:.1f}",
        "{simple_dp3_ms:.0f} and {refine_ms:.0f} ms",
    ),
    (
        "Both, for DP3 at its published size",
        "`repair_vs_dp3`, `refine_vs_dp3`",
        "{repair_vs_dp3:.0f} and {refine_vs_dp3:.0f}",
        "{dp3_ms:,.0f} ms",
    ),
    (
        "Open3D's sampling, over our ingest",
        "`ingest_vs_open3d`, `ingest_vs_open3d_worst`",
        "{ingest_vs_open3d:.1f} and {ingest_vs_open3d_worst:.1f}",
        "{ingest_ms:.0f} ms for ours, and {ingest_ms_360p:.0f} at 640x360",
    ),
    (
        "MuJoCo's cloth in the cell's settings, over ours",
        "`cloth_vs_cell_mujoco`",
        "{cloth_vs_cell_mujoco:.1f}",
        "",
    ),
    (
        "The share of a fold that is spent computing",
        "`thinking_share`, `thinking_share_720p`",
        "{thinking_share:.3f} and {thinking_share_720p:.3f}",
        "",
    ),
    (
        "Folds in an hour, each with a slip",
        "`towel_folds_per_hour`, `tshirt_folds_per_hour`",
        "{towel_folds_per_hour:.0f} and {tshirt_folds_per_hour:.0f}",
        "",
    ),
    ("Peak memory", "`peak_memory_mb`", "{peak_memory_mb:.0f} MB", ""),
    (
        "`cloud` in a new process, at two sizes",
        "`cold_cloud_360p_s`, `cold_cloud_720p_s`",
        "{cold_cloud_360p_s:.1f} and {cold_cloud_720p_s:.1f} s",
        "",
    ),
    (
        "`plan` likewise",
        "`cold_plan_360p_s`, `cold_plan_720p_s`",
        "{cold_plan_360p_s:.1f} and {cold_plan_720p_s:.1f} s",
        "",
    ),
)


def _by_garment(trials: Trials) -> dict[str, Trials]:
    each = {code(name): [t for t in trials if t.garment == name] for name in GARMENTS}
    return {**each, "All six": trials}


def _share(passed: Iterable[bool | None]) -> str:
    values = [bool(each) for each in passed]
    return f"{mean(values):.2f}" if values else ""


def _is_as_asked(trial: Record) -> bool:
    limits = trial.flags.get("fit", trial.folded_size)
    sides = zip(trial.folded_size, sorted(limits), strict=True)
    return trial.neat and all(side <= limit for side, limit in sides)


def _rates(heading: str, groups: Mapping[str, Trials]) -> str:
    rows = []
    for label, trials in groups.items():
        passed = [_is_as_asked(trial) for trial in trials]
        if ends := interval(sum(passed), len(passed)):
            rows.append((label, str(len(passed)), _share(passed), "{:.2f} to {:.2f}".format(*ends)))
    return table((heading, "Trials", "Neat", "95% interval"), rows)


def _monitor(trials: Trials) -> str:
    total = sum((Counter(trial.counts) for trial in trials), Counter[str]())
    return (
        f"The monitor caught {total['caught']} of {total['judged_failed']} failed grasps, and "
        f"raised a false alarm on {total['false_alarms']} of {total['judged_good']:,} good ones."
        if trials
        else ""
    )


def _tshirt_times(trials: Trials) -> str:
    if not (tshirts := [trial for trial in trials if trial.garment == "tshirt"]):
        return ""
    return (
        f"The median T-shirt took {median(t.seconds for t in tshirts):.0f} simulated seconds, "
        f"and {median(t.cpu_seconds for t in tshirts):.0f} s of one core."
    )


def _ended(trials: Trials) -> list[tuple[float, Record]]:
    """The folds that ran to their end, each after its worst share of a limit."""
    return [(trial.worst_share, trial) for trial in trials if trial.worst_share is not None]


def _headline(six: Trials) -> str:
    groups = _by_garment(six).values()
    neat = ["Neat", *(_share(trial.neat for trial in group) for group in groups)]
    return table(("", *_TITLES), [neat, ["Trials", *(str(len(group)) for group in groups)]])


def _six(trials: Trials) -> str:
    failed = [trial for trial in trials if not trial.neat]
    shares = [share for share, _ in _ended(failed)]
    misses = (
        f"Of the {len(failed)} that were not neat, {len(shares)} ran to their end, and "
        f"{sum(share < 1 + _MARGIN for share in shares)} of those missed a limit by under a "
        "quarter of it."
    )
    notes = (misses if failed else "", _tshirt_times(trials), _monitor(trials))
    return blocks(_rates("`--garment`", _by_garment(trials)), "\n".join(notes))


def _people(trials: Mapping[str, Trials], alone: Trials) -> str:
    rows = []
    for name, label in _PEOPLE.items():
        if row := trials[name]:
            endings = Counter(trial.error_code for trial in row).most_common()
            counts = len(row), sum(t.neat for t in row), sum(t.contacts > 0 for t in row)
            ended = ", ".join(f"{count} {code(ending)}" for ending, count in endings)
            rows.append((f"{label}, {ROWS[name].first_seed}", *map(str, counts), ended))
    false_stops = (
        f"With nobody and nothing there, {sum(t.blamed_obstacle for t in alone)} of {len(alone)} "
        "folds were stopped or refused for an obstacle, and "
        f"{sum(t.error_code == 'NOT_CALIBRATED' for t in alone)} for the calibration."
    )
    heading = ("Scene, and first seed", "Trials", "Neat", "With a contact", "How they ended")
    return blocks(table(heading, rows), false_stops if alone else "")


def _aside(trials: Mapping[str, Trials]) -> str:
    left = {trial.seed: trial.neat for trial in trials["six"]}
    pairs = [(trial.neat, left[trial.seed]) for trial in trials["put-aside"] if trial.seed in left]
    return bool(pairs) * (
        f"Of the first {len(pairs)} seeds of the six categories, {sum(a for a, _ in pairs)} end "
        f"neat with `--put-aside`, and {sum(b for _, b in pairs)} without it."
    )


def _verdict(trials: Trials) -> str:
    ended = _ended(trials)
    groups = {
        "Neat, by over a quarter of every limit": [t for s, t in ended if s < 1 - _MARGIN],
        "Neat, by less": [t for s, t in ended if 1 - _MARGIN <= s <= 1],
        "Untidy, by under a quarter of a limit": [t for s, t in ended if 1 < s <= 1 + _MARGIN],
        "Untidy, by more": [t for s, t in ended if s > 1 + _MARGIN],
    }
    rows = [
        (label, str(len(group)), str(sum(bool(trial.judged_neat) for trial in group)))
        for label, group in groups.items()
        if group
    ]
    return table(("The fold truly was", "Folds", "Judged neat"), rows)


def _methods(trials: Mapping[str, Trials]) -> str:
    ours, rows = {trial.seed: trial.neat for trial in trials["six"]}, []
    for name in ("scripted", *PAPER_METHODS):
        if pairs := [(ours[t.seed], t.neat) for t in trials[name] if t.seed in ours]:
            own, its = zip(*pairs, strict=True)
            test = sign_test(own, its)
            counts = (f"{test[key]:.3g}" for key in ("won", "lost", "p"))
            rows.append((code(name), str(len(pairs)), _share(its), _share(own), *counts))
    heading = ("Method", "Seeds", "Neat", "`foldback`", "Only `foldback` neat", "Only it neat", "p")
    return table(heading, rows)


def _paper(trials: Mapping[str, Trials]) -> str:
    published = {(row.label, row.case): row.paper_fs or 0.0 for row in TABLES["garments"].rows}
    rows = []
    for name in (name for name in PAPER_METHODS if trials[name]):
        theirs = [published[name, garment] for garment in GARMENTS]
        groups = zip(_by_garment(trials[name]).values(), [*theirs, mean(theirs)], strict=True)
        cells = (f"{_share(t.success for t in group)} ({fs:.2f})" for group, fs in groups)
        rows.append((code(name), str(len(trials[name])), *cells))
    slips = trials["paper-slip"]
    slipped = (
        f"On {len(slips)} towels with `--slip one`, from seed {ROWS['paper-slip'].first_seed}, "
        f"`foldback-paper` had an FS of {_share(t.success for t in slips)}, and "
        f"{_share(t.neat for t in slips)} ended neat. The paper has an FS of 0.73."
    )
    return blocks(table(("Method", "Trials", *_TITLES), rows), slipped if slips else "")


def _speed(bench: dict[str, Any]) -> str:
    """A row is left out if the benchmark could not give one of its figures."""
    if not bench:
        return ""
    ratios = {f"{job}_ratio": bench["simple_dp3_ms"] / bench[f"{job}_ms"] for job in _PLANNER_JOBS}
    figures, rows = {key: value for key, value in (bench | ratios).items() if value is not None}, []
    for row in _SPEED:
        with suppress(KeyError):
            rows.append([cell.format_map(figures) for cell in row])
    return table(("What is measured", "Key", "Figure", "Times behind it"), rows)


def sections(recorded: Recorded) -> dict[str, str]:
    """Each part's Markdown, by the name in its marker."""
    trials = recorded.trials
    depths = {code(depth): trials[f"meshes-{depth}"] for depth in DEPTHS}
    meshed = [trial for row in depths.values() for trial in row]
    more = {f"{label}, {ROWS[name].first_seed}": trials[name] for name, label in _MORE.items()}
    heaps = _rates("`--garment`", _by_garment(trials["heaps"]))
    return {
        "commit": f"The recorded trials are of commit {recorded.commit}." * bool(recorded.commit),
        "headline": _headline(trials["six"]),
        "six": _six(trials["six"]),
        "more": blocks(_rates("Scene, and first seed", more), _aside(trials)),
        "meshes": blocks(_rates("`--depth`", depths), _monitor(meshed)),
        "people": _people(trials, [*trials["six"], *meshed]),
        "verdict": _verdict([*trials["six"], *meshed]),
        "heaps": blocks(heaps, _tshirt_times(trials["heaps"])),
        "methods": _methods(trials),
        "paper": _paper(trials),
        "speed": _speed(recorded.bench),
    }
