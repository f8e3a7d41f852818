"""The views that a fold's log keeps in full, so that the fold can be learned from."""

import base64

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.events import Event
from foldback_core.formats.fold_log_records import Entry, ViewRecord
from foldback_core.types import ARMS, GRIPPER, Observation, Points, RobotState

_UNIT = 1e-4  # m
_STORED = np.dtype("<i2")
_MOST_POINTS = 2500  # of each kind; a monitor reads no more
_OF_THE_GARMENT = frozenset({"planned", "inspected", "verdict"})
_NO_POINTS = np.zeros((0, 3))


def _packed(points: Points) -> str:
    steps = np.round(points / _UNIT)
    steps = steps[(abs(steps) <= np.iinfo(_STORED).max).all(axis=1)]
    kept = np.random.default_rng(0).permutation(len(steps))[:_MOST_POINTS]
    return base64.b64encode(steps[kept].astype(_STORED).tobytes()).decode()


def _unpacked(text: str) -> Points:
    try:
        steps = np.frombuffer(base64.b64decode(text, validate=True), _STORED).reshape(-1, 3)
    except ValueError:
        raise bad_input("the points of one of its views are damaged") from None
    return (steps * _UNIT).astype(np.float32)


def _record(view: Observation, points: Points, robot: Points = _NO_POINTS) -> ViewRecord:
    numbers = {"hands": view.state.hands, "table": view.table, "viewpoint": view.viewpoint}
    listed = {name: np.nan_to_num(each).astype(float).round(5) for name, each in numbers.items()}
    clouds = {"points": _packed(points), "robot": _packed(robot)}
    return ViewRecord.model_validate({k: v.tolist() for k, v in listed.items()} | clouds)


def observation_of(record: ViewRecord) -> Observation:
    """An observation of the kept points alone, all taken for garment. It has no joint angles."""
    points, table, viewpoint = _unpacked(record.points), record.table, record.viewpoint
    state = RobotState(0.0, np.zeros((2, 0)), np.array(record.hands))
    clouds = points, _unpacked(record.robot)
    garment = np.ones(len(points), bool)
    return Observation(0.0, state, points, garment, np.array(table), *clouds, np.array(viewpoint))


class ViewKeeper:
    """Follows one fold's events, and adds the views that training needs to their entries."""

    def __init__(self) -> None:
        self._while_open: dict[int, Observation] = {}

    def added_to(self, entry: Entry, event: Event, view: Observation) -> Entry:
        """`view` is the latest."""
        self._while_open |= {arm: view for arm in ARMS if not view.state.hands[arm, GRIPPER]}
        if event.kind in _OF_THE_GARMENT:
            return entry.model_copy(update={"view": _record(view, view.garment_points, view.robot)})
        if event.kind != "judged":
            return entry
        verdicts = []
        for record, verdict in zip(entry.verdicts, event.verdicts, strict=True):
            if before := self._while_open.get(verdict.arm):
                views = _record(before, verdict.before), _record(view, verdict.after)
                record = record.model_copy(update={"views": views})
            verdicts.append(record)
        return entry.model_copy(update={"verdicts": verdicts})
