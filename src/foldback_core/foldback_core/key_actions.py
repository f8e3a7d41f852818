"""Picks, Places and their windows, read from a sequence of actions."""

from dataclasses import replace
from typing import Any

import numpy as np

from foldback_core.settings import KeyActionSettings
from foldback_core.types import ARM_NAMES, GRIPPER, POSITION, Actions, KeyAction

_Z = 2


def lift_end(actions: Actions, arm: int, step: int, height: float) -> int:
    """The first step at which the hand that closed at `step` is lifted, or else its highest."""
    opened = np.flatnonzero(actions[step:, arm, GRIPPER] < 0.5)
    held = actions[step : step + opened[0] if len(opened) else None, arm, _Z]
    return step + int(np.argmax(np.minimum(held - held[0], height)))


def _joins(last: KeyAction, new: KeyAction, actions: Actions, settings: KeyActionSettings) -> bool:
    """Whether `new` is the other hand's share of the key action `last`."""
    if last.kind != new.kind or len(last.arms) > 1 or last.arms == new.arms:
        return False
    if new.kind == "place":
        return new.steps[0] - last.steps[0] <= settings.after + settings.before
    return new.steps[0] < lift_end(actions, last.arms[0], last.steps[0], settings.lift_height)


def find_key_actions(actions: Actions, settings: KeyActionSettings) -> tuple[KeyAction, ...]:
    """The key actions in time order. Both grippers count as open before the first step."""
    closed = (actions[:, :, GRIPPER] >= 0.5).astype(int)
    changes = np.diff(closed, axis=0, prepend=0)
    found: list[KeyAction] = []
    for step, arm in np.argwhere(changes).tolist():
        picks = changes[step, arm] > 0
        last_step = step + settings.after
        if picks:
            last_step = max(last_step, lift_end(actions, arm, step, settings.lift_height))
        start, stop = max(step - settings.before, 0), min(last_step + 1, len(actions))
        new = KeyAction("pick" if picks else "place", (arm,), (step,), start, stop)
        if found and _joins(found[-1], new, actions, settings):
            last = found.pop()
            arms, steps = zip(*sorted([(*last.arms, *last.steps), (arm, step)]), strict=True)
            new = replace(last, arms=arms, steps=steps, stop=max(last.stop, stop))
        found.append(new)
    return tuple(found)


def order_of(key_actions: tuple[KeyAction, ...]) -> tuple[tuple[str, tuple[int, ...]], ...]:
    """What refinement and repair may not change: which arms pick and place, in what order."""
    return tuple((key.kind, key.arms) for key in key_actions)


def window_ends(key_actions: tuple[KeyAction, ...]) -> set[int]:
    """The steps at which a fold looks: just before and just after each window."""
    return {step for key in key_actions for step in (key.start, key.stop)}


def stages_of(key_actions: tuple[KeyAction, ...]) -> tuple[range, ...]:
    """The indices of each stage's key actions. A stage ends when both hands are empty again."""
    stages, first, holding = [], 0, 0
    for index, key in enumerate(key_actions):
        holding += len(key.arms) if key.kind == "pick" else -len(key.arms)
        if holding == 0:
            stages.append(range(first, index + 1))
            first = index + 1
    return tuple(stages)


def key_action_rows(actions: Actions, keys: tuple[KeyAction, ...]) -> list[dict[str, Any]]:
    """A row for each hand's share of each key action, in time order, ready for JSON."""
    rows = [
        (step, arm, key.kind) for key in keys for arm, step in zip(key.arms, key.steps, strict=True)
    ]
    return [
        {
            "kind": kind,
            "step": step,
            "arm": ARM_NAMES[arm],
            "position": actions[step, arm, POSITION].round(4).tolist(),
        }
        for step, arm, kind in sorted(rows)
    ]
