"""From a garment's points to its category, state, landmarks, frame and outline."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.types import GARMENTS, Array, Observation, Points
from foldback_garments.categories import CATEGORIES, LANDMARKS, Family, category_named
from foldback_garments.outline import Outline, anticlockwise, box_centre, turned, yaw_of
from foldback_garments.plain_outline import plain_outline
from foldback_garments.recognition.corners import with_corner_restored
from foldback_garments.recognition.model_files import SHIPPED, load_net
from foldback_garments.recognition.network import CHANNELS, STATES, State
from foldback_garments.recognition.sampling import evenly_sampled
from foldback_garments.recognition.top_view import HeightMap, top_view
from foldback_garments.recognition.tracing import tidied
from foldback_garments.recognition.votes import predict_votes, voted_landmarks

LEAST_FIT = 0.5
_LEAST_FLAT_BELIEF = 0.2
"""To lift a flat garment spoils it, which costs more than to overlook a small flap."""
_LEAST_POINTS = 50
_LEAST_AREA = 0.002
_WIDEST = 5.0
_DEPTH_ERROR = 0.02
"""A point no farther than this from the height of one layer may be that layer, badly measured."""
_LAYER_HEIGHT = 0.003
_FLAT_RELIEF = 0.013  # m by which a flat garment's peak may stand over most of it
_BODY_QUANTILE, _STRAY_HEIGHT = 0.97, 0.04
_FAMILIES = np.array([CATEGORIES[name].family for name in GARMENTS])


@dataclass(frozen=True, eq=False)
class Recognition:
    """Landmarks and frame hold for a flat garment, or a rectangle that does but for one corner."""

    category: str
    family: Family
    state: State
    fit: float
    """From 0 to 1, the belief that the shape is one of this family's."""
    landmarks: dict[str, Array]
    """x, y and z of each. A rectangle's corner that is out of place is given where it belongs."""
    centre: Array
    yaw: float
    """Flat coordinates, turned by `yaw` and moved to `centre`, are x and y on the table."""
    outline: Outline
    """The edge as it is seen, and the landmarks, in flat coordinates."""

    def on_table(self, flat: Array) -> Array:
        """Where (..., 2) flat points lie, as x and y."""
        return turned(flat, self.yaw) + self.centre

    def doubt(self) -> str | None:
        """Why this is not a flat garment of its category, for the operator; None if it is one."""
        if self.state != "flat":
            return f"the garment is {self.state}; lay it out flat"
        if self.fit < LEAST_FIT:
            return f"its shape is not that of the category {self.category}"
        return None


def recognise(
    observation: Observation, category: str | None = None, model: Path = SHIPPED
) -> Recognition:
    """Recognise the observed garment, in `base`. Raises NO_GARMENT if there is none.

    Given a `category`, the landmarks are those of its family, and `fit` says whether to trust it.
    """
    points = observation.garment_points.astype(float)
    viewpoint = over_table(observation.viewpoint, observation.table)
    found = recognise_points(over_table(points, observation.table), category, viewpoint, model)
    landmarks = {
        name: np.array([x, y, height + observation.table_height(x, y)])
        for name, (x, y, height) in found.landmarks.items()
    }
    return replace(found, landmarks=landmarks)


def recognise_points(
    points: Points,
    category: str | None = None,
    viewpoint: Array | None = None,
    model: Path = SHIPPED,
) -> Recognition:
    """The same from a garment's (N, 3) points, whose z is their height over the table.

    A depth camera errs along its rays. Given its `viewpoint`, in the same coordinates, those errors
    are taken out of x and y.
    """
    told = None if category is None else category_named(category)
    points = cleaned(points, viewpoint)
    view = top_view(points)
    if shapely.Polygon(view.edge).area < _LEAST_AREA:
        raise FoldBackError(ErrorCode.NO_GARMENT, "the garment's points cover almost no area")
    result = predict_votes(load_net(model), view)
    if category and told and told.family == "other":
        return _by_its_outline(category, points, view.edge, _state(result.state))
    beliefs = {family: result.category[family == _FAMILIES].sum() for family in CHANNELS}
    family = told.family if told else max(beliefs, key=lambda family: beliefs[family])
    category = category or GARMENTS[np.argmax(result.category * (family == _FAMILIES))]
    places, names = voted_landmarks(result, family, view.edge), LANDMARKS[family]
    state = _state(result.state)
    if family == "rectangle" and state == "folded":
        places = with_corner_restored(places, view.edge)
    yaw = yaw_of(family, dict(zip(names, places, strict=True)))
    edge, flat = turned(tidied(view.edge, places), -yaw), turned(places, -yaw)
    if family == "rectangle":
        flat = anticlockwise(flat)
    places, middle = turned(flat, yaw), box_centre(edge)
    heights = np.maximum(HeightMap(points).at(places), 0)
    return Recognition(
        category,
        family,
        state,
        fit=float(beliefs[family] * result.garment),
        landmarks=dict(zip(names, np.column_stack([places, heights]), strict=True)),
        centre=turned(middle, yaw),
        yaw=yaw,
        outline=Outline(category, edge - middle, dict(zip(names, flat - middle, strict=True))),
    )


def _by_its_outline(category: str, points: Points, edge: Array, seeming: State) -> Recognition:
    """Any shape may be such a garment's, so only its height tells that it is not flat."""
    outline, centre, yaw = plain_outline(category, tidied(edge, np.zeros((0, 2))))
    heights = HeightMap(points)
    relief = heights.peak(points) - np.median(points[:, 2])
    state: State = seeming if relief > _FLAT_RELIEF else "flat"
    places = turned(np.array([*outline.landmarks.values()]), yaw) + centre
    places = np.column_stack([places, np.maximum(heights.at(places), 0)])
    landmarks = dict(zip(outline.landmarks, places, strict=True))
    return Recognition(category, "other", state, 1.0, landmarks, centre, yaw, outline)


def _state(beliefs: Array) -> State:
    return (
        "flat" if beliefs[STATES.index("flat")] >= _LEAST_FLAT_BELIEF else STATES[beliefs.argmax()]
    )


def cleaned(points: Points, viewpoint: Array | None) -> Points:
    """A garment's points as the net's input is made from them: even, and without ray errors."""
    points = _usable(np.asarray(points, float))
    return points if viewpoint is None else _along_rays(points, viewpoint)


def over_table(points: Points, table: Array) -> Points:
    return points - (points[..., :2] @ table[:2] + table[2])[..., None] * [0, 0, 1]


def without_strays(points: Points) -> Points:
    """A few points of an arm may pass for the garment, far above it."""
    return points[points[:, 2] < np.quantile(points[:, 2], _BODY_QUANTILE) + _STRAY_HEIGHT]


def _usable(points: Points) -> Points:
    """The finite points, as many as the net is used to."""
    if points.ndim != 2 or points.shape[1] != 3:
        raise bad_input(f"a garment's points must have the shape (N, 3), not {points.shape}")
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < _LEAST_POINTS:
        raise FoldBackError(
            ErrorCode.NO_GARMENT,
            f"no garment is in view: {len(points)} points are garment, and recognition needs "
            f"{_LEAST_POINTS}",
        )
    if (span := np.ptp(points, axis=0).max()) > _WIDEST:
        raise bad_input(f"the garment's points span {span:.3g}; give them in metres")
    return evenly_sampled(without_strays(points))


def _along_rays(points: Points, viewpoint: Array) -> Points:
    """With x and y where each low point's ray meets a single layer of cloth. Heights are kept."""
    rays, errors = points - viewpoint, points[:, 2] - _LAYER_HEIGHT
    # The correction fades out over a second `_DEPTH_ERROR`, so that it tears no gap in a slope.
    errors = np.sign(errors) * np.maximum(_DEPTH_ERROR - np.abs(np.abs(errors) - _DEPTH_ERROR), 0)
    shares = errors / np.minimum(rays[:, 2], -10 * _DEPTH_ERROR)
    return points - shares[:, None] * rays * [1, 1, 0]
