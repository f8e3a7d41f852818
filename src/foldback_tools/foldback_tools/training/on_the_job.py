"""Learning from a cell's own folds, and keeping only what does better on those held out.

A few dozen folds of one or two categories cannot train the policy's network, but they do measure
how far each hand overshoots. So the network stays as it is, and every category gains.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

from foldback_core.errors import bad_input
from foldback_core.formats.files import require_writable
from foldback_learn.model_files import save_model
from foldback_monitor.logged_lifts import verified_by
from foldback_monitor.monitor import SHIPPED as SHIPPED_MONITOR
from foldback_monitor.monitor import read_monitor
from foldback_policy.model_files import SHIPPED, read_policy
from foldback_policy.network.model import MOST_OVERSHOOT, Policy
from foldback_ros.bringup.graph import monitor_for
from foldback_tools.cell.commissioning.monitor_fit import fit_monitor
from foldback_tools.training.experience import Lesson, read_experience

_HELD_OUT_EVERY = 4  # folds
_SIGNIFICANCE = 0.05
_LEAST_HELD_OUT = 5  # folds; fewer can never be significant
_LEAST_STAGES = 5  # of one hand, for it to be corrected
_LEAST_GAIN = 0.003  # m off the mean miss; the camera's own bias may be as large
_OVERRULED_REPEATS = 4  # so that the few corrected lifts are drawn as often as they matter

Figures = dict[str, Any]


def _split(lessons: Sequence[Lesson]) -> tuple[list[Lesson], list[Lesson]]:
    """Those to learn from, and those held out. Each side gets its share of the corrected ones."""
    shuffled = [lessons[index] for index in np.random.default_rng(0).permutation(len(lessons))]
    ordered = sorted(shuffled, key=lambda lesson: not lesson.overruled)
    held_out = ordered[1::_HELD_OUT_EVERY]
    return [each for index, each in enumerate(ordered) if index % _HELD_OUT_EVERY != 1], held_out


def _not_offered(reason: str) -> Figures:
    return {"offered": False, "reason": reason}


def _mean_misses(allowed: Sequence[float], lessons: Sequence[Lesson]) -> list[float]:
    """For each fold that was measured, had its plan allowed for these overshoots, m."""
    measured = (lesson.overshoots for lesson in lessons if len(lesson.overshoots))
    return [float(np.nanmean(abs(each - allowed))) for each in measured]


def _usual_overshoots(old: Sequence[float], lessons: Sequence[Lesson]) -> tuple[float, ...]:
    """Each hand's median, or its `old` one if it was seldom measured, m."""
    hands = (own[np.isfinite(own)] for own in np.vstack([e.overshoots for e in lessons]).T)
    medians = [
        np.median(own) if len(own) >= _LEAST_STAGES else kept
        for own, kept in zip(hands, old, strict=True)
    ]
    return tuple(np.clip(medians, -MOST_OVERSHOOT, MOST_OVERSHOOT).round(4).tolist())


def _learn_policy(
    base: Any, learned: Sequence[Lesson], held_out: Sequence[Lesson], out: Path
) -> Figures:
    """Writes the corrected policy into `out` if it is offered."""
    if not isinstance(base, Policy):
        return _not_offered("only a policy that is told its creases can be corrected")
    if len(before := _mean_misses(base.info.overshoots, held_out)) < _LEAST_HELD_OUT:
        needed = _LEAST_HELD_OUT * _HELD_OUT_EVERY
        return _not_offered(f"it takes about {needed} folds whose creases the camera saw")
    overshoots = _usual_overshoots(base.info.overshoots, learned)
    gains = np.subtract(before, after := _mean_misses(overshoots, held_out))
    offered = bool(
        gains.mean() >= _LEAST_GAIN
        and wilcoxon(gains, alternative="greater").pvalue < _SIGNIFICANCE
    )
    if offered:
        save_model(out, base.info.model_copy(update={"overshoots": overshoots}), base)
    old, new = float(np.mean(before)), float(np.mean(after))
    return {
        "offered": offered,
        "reason": f"on held-out folds it would miss its places by {1000 * new:.0f} mm, "
        f"against {1000 * old:.0f}{'' if offered else ', which is no clear gain'}",
        "miss_before": old,
        "miss_after": new,
        "overshoots": list(overshoots),
    }


def _learn_monitor(
    base: Path, learned: Sequence[Lesson], held_out: Sequence[Lesson], out: Path
) -> Figures:
    """Writes the fitted monitor into `out` if it is offered."""
    if not all(any(lesson.overruled for lesson in side) for side in (learned, held_out)):
        return _not_offered("it takes corrected grasps in at least two folds")
    lifts = [e for lesson in learned for e in lesson.agreed + _OVERRULED_REPEATS * lesson.overruled]
    if len({lift.held for lift in lifts}) < 2:
        return _not_offered("it takes both held and empty grasps")
    tested = [lift for lesson in held_out for lift in lesson.agreed + lesson.overruled]
    held = np.array([lift.held for lift in tested])
    with TemporaryDirectory() as scratch:
        fit_monitor(lifts, fitted := Path(scratch), base, "logged folds")
        verdicts = [verified_by(folder, tested) for folder in (base, fitted)]
        mistakes = [int((each != held).sum()) for each in verdicts]
        missed = [int((each & ~held).sum()) for each in verdicts]
        if offered := mistakes[1] < mistakes[0] and missed[1] <= missed[0]:
            save_model(out, *read_monitor(fitted))
    return {
        "offered": offered,
        "reason": f"it misjudges {mistakes[1]} of {len(tested)} held-out grasps, against "
        f"{mistakes[0]}, and passes {missed[1]} empty ones, against {missed[0]}",
        "mistakes_before": mistakes[0],
        "mistakes_after": mistakes[1],
    }


def _complete(draft: Path, model: Path | None) -> None:
    """Add each part of the old model that has no new one, and any baselines beside it."""
    new = {file.stem for file in draft.iterdir()}
    for file in (model or SHIPPED).iterdir():
        if file.suffix in (".json", ".safetensors") and file.stem not in new:
            shutil.copyfile(file, draft / file.name)


def learn_from(
    folder: Path, out: Path, model: Path | None = None, cell_file: Path | None = None
) -> dict[str, Any]:
    """The keys of `foldback learn`. The new folder `out` is made only if a part does better."""
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise bad_input(f"{out} exists already; give --out a new folder")
    if cell_file and not cell_file.is_file():
        raise bad_input(f"there is no cell file {cell_file}")
    require_writable(parent := out.absolute().parent)
    policy = read_policy(model or SHIPPED)
    read_monitor(monitor := monitor_for(cell_file, model) or SHIPPED_MONITOR)
    experience = read_experience(folder)
    learned, held_out = _split(experience.lessons)
    with TemporaryDirectory(prefix=".learning-", dir=parent) as scratch:
        (draft := Path(scratch, "model")).mkdir()
        parts = {
            "policy": _learn_policy(policy, learned, held_out, draft),
            "monitor": _learn_monitor(monitor, learned, held_out, draft),
        }
        if offered := any(part["offered"] for part in parts.values()):
            _complete(draft, model)
            draft.replace(out)
    return {
        "model": str(out) if offered else None,
        "folds": len(experience.lessons),
        "held_out": len(held_out),
        **parts,
        "skipped": [{"log": log, "reason": why} for log, why in experience.skipped.items()],
    }
