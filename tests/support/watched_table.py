"""A table, a towel and a forearm as points at fixed places, and a camera that shows them."""

from dataclasses import replace

import numpy as np

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.types import Cloud, Observation

CELL = Cell()
NOTHING = np.zeros((0, 3))
FRAME_SECONDS = 1 / 15


def block(x, y, size=(0.06, 0.06, 0.1), z=TABLE_Z, spacing=0.01):
    axes = [np.arange(0, each + 1e-6, spacing) for each in size]
    corner = np.array([x - size[0] / 2, y - size[1] / 2, z])
    return np.stack(np.meshgrid(*axes), -1).reshape(-1, 3) + corner


TOWEL = block(0.68, 0, (0.3, 0.5, 0))
TABLE = block(0.68, 0, (0.9, 1.3, 0), spacing=0.03)
FOREARM = block(0.9, 0.6, (0.07, 0.3, 0.02), z=0.0)


class Camera:
    """Shows the table and whatever `shows` gives for a time, or nothing at all for None."""

    latency = -1e-6

    def __init__(self, arms, shows):
        self.arms, self.shows, self.sent_at = arms, shows, -1.0

    def offered(self):
        return True

    def take(self):
        now = self.arms.now()
        if now < self.sent_at + FRAME_SECONDS or (points := self.shows(now)) is None:
            return []
        self.sent_at = now
        return [Cloud(points, None, "base", now - self.latency)]

    def waiting_time(self):
        return self.arms.now()


def view_of(executor, things, cloth=TOWEL):
    state, eye = executor.state(), np.array(CELL.camera.position)
    garment, table = np.ones(len(cloth), bool), np.array(CELL.table)
    view = Observation(state.stamp, state, cloth, garment, table, NOTHING, NOTHING, eye)
    return replace(view, obstacles=things)


def look(executor, things):
    if executor.see(view_of(executor, things)):
        executor.see(view_of(executor, things))
