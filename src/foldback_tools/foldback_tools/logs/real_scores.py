"""The paper's metrics for folds that left only a log, against a demonstration."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from foldback_core.errors import bad_input
from foldback_core.formats.fold_log import Log
from foldback_core.key_actions import find_key_actions, stages_of
from foldback_core.settings import KeyActionSettings
from foldback_garments.folds.overlap import LEAST_IOU, mask_iou
from foldback_learn.dataset import Dataset, Episode
from foldback_tools.logs.masks import mask_of
from foldback_tools.trials.metrics import tally


@dataclass(frozen=True)
class FoldSummary:
    """What is compared of a fold or a demonstration. The masks are from above, in `base`."""

    name: str
    first_mask: shapely.Geometry
    last_mask: shapely.Geometry
    order: tuple[tuple[str, int], ...]
    """Each pick and place, with its arm."""
    stages: int


@dataclass(frozen=True)
class LoggedFold(FoldSummary):
    stages_run: int
    code: str
    rollbacks: list[dict[str, Any]]
    judged: tuple[bool, ...] | None = None
    """The inspector's word on each stage that was run, or None if it was not asked."""


def why_no_trial(log: Log, garment: str) -> str:
    """Why a log has no place among this garment's trials, or nothing."""
    if log.garment != garment:
        return f"it folds a {log.garment!r}, not a {garment!r}"
    if log.header.task.get("dry_run"):
        return "it is a dry run"
    if any(entry.kind == "planned" and entry.stage > 1 for entry in log.entries):
        return "it resumes a fold that had failed"
    return ""


def _judged(log: Log) -> tuple[bool, ...] | None:
    """All stages of a neat fold are good. One that was not inspected takes the fold's verdict."""
    entries = log.last_attempt
    if not any(entry.inspection for entry in entries):
        return None
    neat = bool(log.verdict and log.verdict.judged_neat)
    own = [neat or entry.judged_neat for entry in entries if entry.kind == "inspected"]
    rest = sum(entry.kind == "stage_done" for entry in entries) - len(own)
    return (*own, *[neat] * rest)


def logged_fold(name: str, log: Log) -> LoggedFold:
    entries = log.last_attempt
    earlier = log.entries[: len(log.entries) - len(entries)]
    # The fold starts from where the garment lay once it was prepared.
    prepared = [entry.seen.garment for entry in earlier if entry.seen][-1:]
    views = prepared + [entry.seen.garment for entry in entries if entry.seen] or [[]]
    # The log of a killed fold, or of an older release, has only the thinned view.
    last = next((entry.last_garment for entry in entries if entry.last_garment), views[-1])
    keys = next((entry.plan.key_points for entry in entries if entry.plan), [])
    return LoggedFold(
        name,
        mask_of(np.array(views[0])),
        mask_of(np.array(last)),
        order=tuple((key.kind, key.arm) for key in keys),
        stages=max((entry.stage for entry in entries), default=0),
        stages_run=sum(entry.kind == "stage_done" for entry in entries),
        code=next((entry.code for entry in entries if entry.kind == "finished"), "UNFINISHED"),
        rollbacks=[
            {"kind": e.kind, "stage": e.stage}
            for e in entries
            if e.kind == "rolled_back" and e.stage
        ],
        judged=_judged(log),
    )


def _demonstrated(name: str, episode: Episode) -> FoldSummary | None:
    """None unless it has a view of the garment after its last place."""
    keys = find_key_actions(episode.actions, KeyActionSettings())
    end = max(episode.observations)
    first, last = (episode.observations[step].garment_points for step in (0, end))
    if not (stages_of(keys) and end > max(keys[-1].steps) and len(last)):
        return None
    order = tuple((key.kind, arm) for key in keys for arm in key.arms)
    return FoldSummary(name, mask_of(first), mask_of(last), order, len(stages_of(keys)))


def read_references(path: Path) -> tuple[str, list[FoldSummary]]:
    """The garment and the demonstrations of a data set, or of one of its episode files."""
    single = path.suffix == ".safetensors"
    dataset = Dataset(path.absolute().parents[1] if single else path)
    names = [path.stem] if single else dataset.names()
    found = [demo for name in names if (demo := _demonstrated(name, dataset.episode(name)))]
    if not found:
        raise bad_input(f"no episode of {path} shows the garment after its last place")
    return dataset.info.garment, found


def score_fold(
    fold: LoggedFold, demos: Sequence[FoldSummary], good: Sequence[bool]
) -> dict[str, Any]:
    """`good` is the inspector's or the operator's word on each stage that was run.

    The reference is chosen by how the garment lay at first and by the order of picks, never by the
    result. Nothing is re-aligned.
    """
    starts = [mask_iou(fold.first_mask, demo.first_mask) for demo in demos]
    start, demo = max(
        zip(starts, demos, strict=True),
        key=lambda pair: (pair[0] >= LEAST_IOU and pair[1].order == fold.order, pair[0]),
    )
    iou, required = mask_iou(fold.last_mask, demo.last_mask), max(demo.stages, fold.stages)
    return {
        "log": fold.name,
        "success": fold.code in ("NONE", "UNTIDY") and sum(good) == required and iou >= LEAST_IOU,
        "stages_completed": sum(good),
        "stages_required": required,
        "iou": iou,
        "error_code": fold.code,
        "reference": demo.name,
        "start_iou": start,
        "counts": tally([], [*fold.rollbacks, {"kind": "finished"}], good),
    }
