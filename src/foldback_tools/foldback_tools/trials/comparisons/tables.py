"""Which methods are compared on which scenes, and what the paper measured on its real robot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from foldback_core.settings import ADDITIONS, METHODS, Method, method_named
from foldback_core.types import GARMENTS
from foldback_sim.scene import Scene


@dataclass(frozen=True)
class Row:
    """One method on one case."""

    case: str
    scenes: tuple[Scene, ...]
    """The seeds take them in turn."""
    label: str
    method: Method
    paper_fs: float | None = None

    def scene(self, seed: int) -> Scene:
        return self.scenes[seed % len(self.scenes)].model_copy(update={"seed": seed})


@dataclass(frozen=True)
class Table:
    title: str
    metrics: tuple[str, ...]
    """Shown beside FS."""
    rows: tuple[Row, ...]
    """The first of each case is the one that the others are compared with."""
    mean: str | None = None
    """The name of its cases' equally weighted mean, if that means something."""


def _grid(
    cases: Mapping[str, Sequence[Scene]], paper: Mapping[str, Sequence[float] | None]
) -> tuple[Row, ...]:
    """Each method on each case. `paper` has its FS per case, in percent."""
    return tuple(
        Row(case, tuple(scenes), name, method_named(name), fs[index] / 100 if fs else None)
        for index, (case, scenes) in enumerate(cases.items())
        for name, fs in paper.items()
    )


def _turned_pants(*degrees: float) -> list[Scene]:
    return [Scene(garment="pants", rotate=sign * turn) for turn in degrees for sign in (1, -1)]


def _ablation(case: str, label: str, name: str, paper_fs: float, **overrides: Any) -> Row:
    return Row(case, (Scene(),), label, method_named(name, overrides), paper_fs / 100)


def _without(addition: str) -> Row:
    off = [addition, *(["watch_carry"] if addition == "ranked" else [])]
    method = method_named("foldback", dict.fromkeys(off, METHODS["foldback-paper"][addition]))
    return Row("one corner slips", (Scene(slip="one"),), f"without {addition}", method)


_NO_SPOTS = (Scene(bad_spots=False),)
_FOLDBACK = (90.0, 93.3, 80.0, 60.0, 53.3, 60.0)

TABLES = {
    "garments": Table(
        "Six garments",
        ("Neat", "SC", "IoU", "RS"),
        _grid(
            {garment: [Scene(garment=garment)] for garment in GARMENTS},
            {
                "foldback": _FOLDBACK,
                "scripted": None,
                "foldback-paper": _FOLDBACK,
                "no-structured-repair": (83.3, 80.0, 73.3, 46.7, 33.3, 40.0),
                "no-recovery": (73.3, 73.3, 66.7, 33.3, 26.7, 26.7),
                "mgp-long": (70.0, 66.7, 66.7, 20.0, 13.3, 13.3),
                "dp3-rollback": (76.7, 73.3, 66.7, 26.7, 20.0, 20.0),
                "dp3": (56.7, 53.3, 60.0, 6.7, 6.7, 6.7),
                "skil": (63.3, 60.0, 53.3, 13.3, 13.3, 6.7),
            },
        ),
        mean="all six",
    ),
    "slips": Table(
        "A slip in a towel's two-handed lift",
        ("Neat", "Det", "Pres", "RS"),
        _grid(
            {"one corner": [Scene(slip="one")], "both corners": [Scene(slip="two")]},
            {
                "foldback": (73.3, 66.7),
                "scripted": None,
                "foldback-paper": (73.3, 66.7),
                "no-structured-repair": (53.3, 33.3),
                "fixed-window": (26.7, 20.0),
                "no-rollback": (40.0, 13.3),
                "no-recovery": None,
                "mgp-long": (13.3, 6.7),
                "dp3-rollback": (33.3, 20.0),
                "dp3": (6.7, 0.0),
            },
        ),
    ),
    "generalisation": Table(
        "Poses, garments and wrinkles",
        ("Neat", "SC", "IoU", "RS"),
        _grid(
            {
                "pants, not turned": _turned_pants(0),
                "pants, turned 5 to 20°": _turned_pants(5, 10, 14, 19),
                "pants, turned 20 to 30°": _turned_pants(20, 25, 30),
                "unusual cuts of all six": [Scene(garment=g, cut="unusual") for g in GARMENTS],
                "wrinkled napkin": [Scene(garment="napkin", start="wrinkled")],
                "wrinkled towel": [Scene(start="wrinkled")],
            },
            {
                "foldback": (80.0, 73.3, 60.0, 66.7, 80.0, 73.3),
                "mgp-long": (66.7, 60.0, 40.0, 36.7, 53.3, 46.7),
                "dp3": (60.0, 46.7, 33.3, 28.3, 40.0, 33.3),
            },
        ),
    ),
    "ablations": Table(
        "The paper's ablations, on towels",
        ("Neat", "IoU", "RS", "FRS"),
        (
            _ablation("schedule", "key-aligned", "no-recovery", 73.3),
            _ablation("schedule", "uniform", "no-recovery", 66.7, schedule="uniform"),
            _ablation("schedule", "every 12", "mgp-long", 66.7),
            _ablation("remasking", "distance-guided", "foldback-paper", 93.3),
            _ablation("remasking", "failed window", "foldback-paper", 80.0, remasking="window"),
            _ablation("remasking", "whole future", "foldback-paper", 80.0, remasking="future"),
            _ablation("resampling", "with exclusion", "foldback-paper", 93.3),
            _ablation("resampling", "best of 8", "foldback-paper", 86.7, exclusion_radius=0),
            _ablation(
                "resampling", "single", "foldback-paper", 80.0, candidates=1, exclusion_radius=0
            ),
        ),
    ),
    "no-faults": Table(
        "Six garments, without faults",
        ("Neat", "SC", "IoU"),
        _grid(
            {garment: [Scene(garment=garment, faults=False)] for garment in GARMENTS},
            dict.fromkeys(("foldback", "no-recovery", "mgp-long", "dp3", "skil")),
        ),
        mean="all six",
    ),
    "additions": Table(
        "Our additions, on towels",
        ("Neat", "IoU", "Det", "RS"),
        (
            *_grid({"one corner slips": [Scene(slip="one")]}, {"foldback": None}),
            *(_without(name) for name in ADDITIONS if name not in ("watch_carry", "resumable")),
            *_grid({"one corner drops": [Scene(drop="one")]}, {"foldback": None}),
            Row(
                "one corner drops",
                (Scene(drop="one"),),
                "without watch_carry",
                Method(watch_carry=False),
            ),
        ),
    ),
    "no-spots": Table(
        "Towels, without hidden bad spots",
        ("Neat", "IoU", "RS", "FRS"),
        (
            *_grid(
                {"no spots": _NO_SPOTS},
                dict.fromkeys(("foldback", "foldback-paper", "mgp-long", "dp3-rollback")),
            ),
            Row("no spots", _NO_SPOTS, "without exclusion", Method(exclusion_radius=0)),
        ),
    ),
    "backbones": Table(
        "The paper's inference on our backbone and on its own, on towels",
        ("Neat", "SC", "IoU", "RS"),
        _grid(
            {"faults on": [Scene()], "faults off": [Scene(faults=False)]},
            dict.fromkeys(("foldback-paper", "paper-backbone")),
        ),
    ),
    "physics": Table(
        "Towels, on cloth that no model was trained on",
        ("Neat", "SC", "IoU", "RS"),
        _grid({"xpbd": [Scene()], "mujoco": [Scene(physics="mujoco")]}, {"foldback": None}),
    ),
}
