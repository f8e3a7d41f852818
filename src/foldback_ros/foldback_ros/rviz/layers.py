"""The markers for each part of a fold's picture. Each kind has a namespace, to switch it off by."""

from collections.abc import Iterator, Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from foldback_core.formats.fold_log_records import (
    COLORS,
    CandidateRecord,
    Entry,
    InspectionRecord,
    ObservationRecord,
    PlanRecord,
    VerdictRecord,
)
from foldback_core.types import ARM_NAMES, ARMS, Array

_Position = Sequence[float]
_STATUS_AT = (0.7, 0.0, 0.5)
_VERDICT_ABOVE = (0.06, 0.09)
"""Of each hand, m. They differ so that the labels of two hands side by side do not overlap."""
_TEXT_HEIGHT, _LABEL_ABOVE = 0.025, 0.03
_CLOUD_POINT, _CROP_POINT, _BEAD, _LANDMARK = 0.006, 0.004, 0.012, 0.016
_PATH_WIDTH, _WINDOW_WIDTH, _DISC_HEIGHT = 0.004, 0.02, 0.004
_WINDOW_ALPHA, _DISC_ALPHA = 0.4, 0.35
_CANDIDATE_SIZES = {"rejected": 0.01, "valid": 0.01, "chosen": 0.02}


def _rgb(name: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(COLORS[name][1:])]


def _color(rgb: Sequence[float], alpha: float = 1.0) -> ColorRGBA:
    return ColorRGBA(r=float(rgb[0]), g=float(rgb[1]), b=float(rgb[2]), a=alpha)


def _point(position: _Position) -> Point:
    return Point(x=float(position[0]), y=float(position[1]), z=float(position[2]))


def _marker(ns: str, shape: int, color: str, size: float, alpha: float = 1.0) -> Marker:
    marker = Marker(ns=ns, type=shape, color=_color(_rgb(color), alpha))
    marker.header.frame_id = "base"
    marker.scale = Vector3(x=size, y=size, z=size)
    return marker


def _many(
    ns: str, shape: int, color: str, size: float, points: Sequence[_Position], alpha: float = 1.0
) -> list[Marker]:
    """No marker at all where there is too little to draw, which rviz would report as an error."""
    marker = _marker(ns, shape, color, size, alpha)
    marker.points = [_point(point) for point in points]
    return [marker] if len(points) > (shape == Marker.LINE_STRIP) else []


def _text(ns: str, color: str, text: str, at: _Position, above: float) -> Marker:
    marker = _marker(ns, Marker.TEXT_VIEW_FACING, color, _TEXT_HEIGHT)
    marker.text, marker.pose.position = text, _point((at[0], at[1], at[2] + above))
    return marker


def status(entry: Entry) -> list[Marker]:
    """What just happened, in words."""
    color = "other" if entry.code == "NONE" else "failed"
    return [_text("status", color, entry.message, _STATUS_AT, 0.0)]


def cloud(seen: ObservationRecord) -> list[Marker]:
    """The observation, coloured as ingest understood it."""
    return [
        marker
        for name in ("garment", "other", "robot", "obstacles")
        for marker in _many(f"cloud/{name}", Marker.POINTS, name, _CLOUD_POINT, getattr(seen, name))
    ]


def _confidence(planned: PlanRecord, arm: int) -> list[Marker]:
    """A bead in the middle of each token's steps, from red at 0 to green at 1."""
    path, values = planned.paths[arm], planned.confidence[arm]
    middles = [path[int((token + 0.5) * len(path) / len(values))] for token in range(len(values))]
    markers = _many("confidence", Marker.SPHERE_LIST, "verified", _BEAD, middles)
    low, high = np.array(_rgb("failed")), np.array(_rgb("verified"))
    for marker in markers:
        marker.colors = [_color(low + value * (high - low)) for value in np.clip(values, 0, 1)]
    return markers


def _plan(planned: PlanRecord) -> Iterator[Marker]:
    for arm in ARMS:
        for name, part in planned.parts(arm).items():
            yield from _many(f"plan/{name}", Marker.LINE_STRIP, name, _PATH_WIDTH, part)
        yield from _confidence(planned, arm)
    for key in planned.key_points:
        window = planned.paths[key.arm][key.start : key.stop]
        yield from _many(
            "windows", Marker.LINE_STRIP, key.kind, _WINDOW_WIDTH, window, _WINDOW_ALPHA
        )
        label = f"{ARM_NAMES[key.arm]} {key.kind} {key.step}"
        yield _text("windows", key.kind, label, key.position, _LABEL_ABOVE)


def plan(planned: PlanRecord) -> list[Marker]:
    """Both arms' paths, their tokens' confidence, and the key actions' windows."""
    return list(_plan(planned))


def verdicts(judged: Sequence[VerdictRecord], hands: Array) -> list[Marker]:
    """Each grasp's two crops, and the monitor's word on it above that one of `hands` (2, 3)."""
    markers = []
    for verdict in judged:
        word = "verified" if verdict.verified else "failed"
        markers += _many("crops/before", Marker.POINTS, "before", _CROP_POINT, verdict.before)
        markers += _many("crops/after", Marker.POINTS, word, _CROP_POINT, verdict.after)
        above = _VERDICT_ABOVE[verdict.arm]
        label = f"{ARM_NAMES[verdict.arm]} {word} {verdict.probability:.2f}"
        markers.append(_text("verdicts", word, label, hands[verdict.arm].tolist(), above))
    return markers


def exclusion(picks: Sequence[_Position], table: Array, radius: float) -> list[Marker]:
    """A disc around each failed pick, inside which no retry may pick."""
    markers = []
    for x, y in picks if radius > 0 else ():
        marker = _marker("exclusion", Marker.CYLINDER, "failed", 2 * radius, _DISC_ALPHA)
        marker.scale.z = _DISC_HEIGHT
        marker.pose.position = _point((x, y, float(table @ (x, y, 1)) + _DISC_HEIGHT))
        markers.append(marker)
    return markers


def candidates(tried: Sequence[CandidateRecord]) -> list[Marker]:
    """Where each of a repair's candidates would pick."""
    markers = []
    for name, size in _CANDIDATE_SIZES.items():
        picks = [pick for each in tried if each.status == name for pick in each.picks]
        markers += _many(f"candidates/{name}", Marker.SPHERE_LIST, name, size, picks)
    return markers


def scripted(entry: Entry) -> list[Marker]:
    """The paths of a drag or a flattening move."""
    lines = (
        _many("preparation", Marker.LINE_STRIP, "tentative", _PATH_WIDTH, p) for p in entry.motion
    )
    return [marker for line in lines for marker in line]


def landmarks(points: Sequence[_Position]) -> list[Marker]:
    return _many("landmarks", Marker.SPHERE_LIST, "landmark", _LANDMARK, points)


def expectation(found: InspectionRecord, table: Array, judged: bool) -> list[Marker]:
    """The creases and the outline that they make, coloured by the verdict if it was `judged`."""

    def laid(places: Sequence[_Position]) -> list[_Position]:
        return [(x, y, float(table @ (x, y, 1)) + _DISC_HEIGHT) for x, y in places]

    color = ("verified" if found.neat else "failed") if judged else "expected"
    ring, ends = found.expected + found.expected[:1], [e for c in found.creases for e in c]
    return [
        *_many("expected", Marker.LINE_STRIP, color, _PATH_WIDTH, laid(ring)),
        *_many("creases", Marker.LINE_LIST, "expected", _PATH_WIDTH, laid(ends)),
    ]
