"""An episode from above: each stage's cloud with the hands' paths over it, then the last cloud."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from foldback_core.key_actions import stages_of
from foldback_core.types import ARMS, Actions, Array, KeyAction, Observation
from foldback_learn.dataset import Episode

_SIDE, _METRES = 300, 1.2
_CENTRE = np.array([0.7, 0.0])
_COLUMNS, _MOST_STAGES = 4, 23
_TABLE, _CLOTH, _ARM_COLORS = "#c9ccd1", "#30343c", ("#0072b2", "#d55e00")


def _pixels(positions: Array) -> list[float]:
    """As the robot would see the table: x up the picture and y to the left."""
    shares = (0.5 - (positions[..., :2] - _CENTRE) / _METRES).clip(-1, 2)
    return (shares[..., ::-1] * _SIDE).ravel().tolist()


def _panel(view: Observation, caption: str) -> Image.Image:
    panel = Image.new("RGB", (_SIDE, _SIDE), "white")
    draw = ImageDraw.Draw(panel)
    draw.point(_pixels(view.points[~view.garment]), _TABLE)
    draw.point(_pixels(view.garment_points), _CLOTH)
    draw.text((6, 4), caption, _CLOTH)
    return panel


def _draw_stage(panel: Image.Image, actions: Actions, keys: list[KeyAction]) -> None:
    draw = ImageDraw.Draw(panel)
    for arm in ARMS:
        draw.line(_pixels(actions[keys[0].start : keys[-1].stop, arm]), _ARM_COLORS[arm], 2)
    for key in keys:
        for arm, step in zip(key.arms, key.steps, strict=True):
            (x, y), color = _pixels(actions[step, arm]), _ARM_COLORS[arm]
            fill = color if key.kind == "pick" else "white"
            draw.ellipse((x - 5, y - 5, x + 5, y + 5), fill, color, 2)


def draw_episode(episode: Episode, keys: tuple[KeyAction, ...], path: Path) -> None:
    views, panels = episode.observations, []
    for number, stage in enumerate(stages_of(keys)[:_MOST_STAGES], 1):
        step = max(step for step in views if step <= keys[stage[0]].start)
        panels.append(_panel(views[step], f"stage {number}, at step {step}"))
        _draw_stage(panels[-1], episode.actions, [keys[index] for index in stage])
    panels.append(_panel(views[max(views)], f"last cloud, at step {max(views)}"))
    rows = -(-len(panels) // _COLUMNS)
    sheet = Image.new("RGB", (_SIDE * min(len(panels), _COLUMNS), _SIDE * rows), "white")
    for index, panel in enumerate(panels):
        sheet.paste(panel, (index % _COLUMNS * _SIDE, index // _COLUMNS * _SIDE))
    sheet.save(path, "PNG")
