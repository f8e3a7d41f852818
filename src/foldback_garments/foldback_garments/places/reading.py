"""From a view to its place map, by the place network."""

from functools import cache
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np
import torch
from pydantic import Field
from scipy import ndimage, special

from foldback_core.types import Array, Observation
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.network import SHAPE_CELLS, SHAPE_PITCH, STRIDE, PlaceNet, Prediction
from foldback_garments.places.picture import Picture, diameter, picture_of, turning
from foldback_garments.places.place_map import PITCH, PlaceMap
from foldback_learn.manifest import Manifest
from foldback_learn.model_files import load_weights, reading_model

SHIPPED = Path(__file__).parent / "model"
SYMMETRIES = np.array(
    [np.diag(signs)[::order] for order in (1, -1) for signs in ((1, 1), (-1, 1), (1, -1), (-1, -1))]
)
"""(8, 2, 2) a top or pants have the first two, a towel four, and a napkin all."""
_TURNS = (np.arange(6) + 0.3) * np.pi / 3
"""The picture is read at each. The network's mistakes seldom come again at another turn."""
_AGREEING = 0.05
"""Two readings of a place agree if they are this near, m."""
_FINE = 0.005
"""The pitch at which the flat outline is traced, m."""
_NEAR_THE_EDGE = 0.04
"""Points that are no deeper than this correct the outline, m."""
_CORRECTION_REACH = 0.025
"""And they do so this far around their places, m."""
_LEAST_RADIUS = 0.1
"""Every flat garment covers a disc of this radius, if it is not in the middle, m."""


class PlacesInfo(Manifest):
    FILE: ClassVar[str] = "places.json"

    provenance: dict[str, str | int | float] = Field(description="How it was trained")


@cache
def load_place_net(folder: Path = SHIPPED) -> PlaceNet:
    """Raises `BAD_MODEL`. Each folder is read once."""
    with reading_model(folder):
        load_weights(folder, PlacesInfo.read(folder), network := PlaceNet())
    return network.cpu()


def shape_under(symmetry: Array, shape: Array) -> Array:
    """A grid over the flat garment, once its places have become `places @ symmetry`."""
    moved = shape[:: int(symmetry[0].sum()), :: int(symmetry[1].sum())]
    return moved if symmetry[0, 0] else moved.T


@torch.inference_mode()
def _readings(network: PlaceNet, picture: Picture, cells: Array) -> Prediction:
    """With the turns as the batch, and in place of each image its values at the (N, 2) cells."""
    side = STRIDE * int(np.ceil((diameter(picture.planes) + 4) / STRIDE))
    warps = np.array([turning(picture.planes, angle, 1.0, side) for angle in _TURNS])
    batch = np.array([cv2.warpAffine(picture.planes, warp, (side, side)) for warp in warps])
    found = network(torch.from_numpy(batch))
    where = warps[:, :, :2] @ cells.T[::-1] + warps[:, :, 2:]
    columns, rows = torch.from_numpy(np.rint(where).astype(int).clip(0, side - 1)).unbind(1)
    turns = torch.arange(len(warps))[:, None]
    return Prediction(*(image[turns, rows, columns] for image in found[:-2]), *found[-2:])


def _consensus(places: Array, sure: Array, shapes: Array) -> tuple[Array, Array, Array]:
    """(N, 2) places, (N,) their confidence and the shape's grid, from all the turns' readings."""
    mirrored = np.einsum("tni,sij->tsnj", places, SYMMETRIES)
    sample = mirrored[:, :, :: 1 + places.shape[1] // 200]
    apart = np.linalg.norm(sample[None] - sample[:, None, :1], axis=-1)
    misfits = np.log1p(apart / _AGREEING).mean(axis=-1)
    leader = int((misfits.min(axis=2).mean(axis=1) - sure.mean(axis=1)).argmin())
    chosen = misfits[leader].argmin(axis=1)
    places = mirrored[np.arange(len(places)), chosen]
    agreeing = np.linalg.norm(places[:, None] - places, axis=-1) < _AGREEING
    votes = (agreeing * sure).sum(axis=1)
    votes[leader] *= 1.2
    weights = agreeing[votes.argmax(axis=0), :, np.arange(places.shape[1])].T * sure + 1e-9
    grids = [shape_under(SYMMETRIES[s], shape) for s, shape in zip(chosen, shapes, strict=True)]
    trust = np.exp(-4 * misfits[leader].min(axis=1))
    return (
        (weights[..., None] * places).sum(axis=0) / weights.sum(axis=0)[:, None],
        weights.mean(axis=0),
        np.average(grids, axis=0, weights=trust),
    )


def _outline(grid: Array, places: Array, depths: Array, confidence: Array) -> Array:
    """(K, 2) where the grid is 0, once it agrees with what the points near the edge say."""
    half = SHAPE_PITCH * (SHAPE_CELLS - 1) / 2
    field = ndimage.zoom(grid, (2 * half / _FINE + 1) / SHAPE_CELLS, order=2)
    cells = tuple(np.rint((places + half) / _FINE).astype(int).clip(0, len(field) - 1).T)
    weights, sums = confidence * (depths < _NEAR_THE_EDGE), np.zeros((*field.shape, 2))
    np.add.at(sums, cells, np.column_stack([weights * (depths - field[cells]), weights]))
    sums = cv2.GaussianBlur(sums, (0, 0), _CORRECTION_REACH / _FINE)
    field = field + sums[..., 0] / (sums[..., 1] + 0.01)
    inside = field > min(0, np.quantile(field, 1 - np.pi * (_LEAST_RADIUS / half / 2) ** 2))
    rings = cv2.findContours(inside.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return np.asarray(max(rings, key=cv2.contourArea)[:, 0, ::-1] * _FINE - half)


def read_picture(network: PlaceNet, picture: Picture) -> PlaceMap:
    cells = np.argwhere(picture.planes[..., 0] > 0)
    found = Prediction(*(each.numpy() for each in _readings(network, picture, cells)))
    beliefs = found.cloth.mean(axis=0)
    cloth = beliefs >= min(0, np.median(beliefs))
    sure, single = (special.expit(each[:, cloth]) for each in (found.sure, found.single))
    places, confidence, grid = _consensus(found.places[:, cloth], sure, found.shape)
    heights, depths = (each[:, cloth].mean(axis=0) for each in (found.heights, found.depths))
    points = np.column_stack([(cells[cloth] + picture.corner) * PITCH, heights])
    shape = FlatShape(_outline(grid, places, depths, confidence))
    disorder = float(np.exp(found.disorder.mean()))
    return PlaceMap(points, places, confidence, single.mean(axis=0), shape, disorder)


class PlaceReader:
    """`ReadPlaces`, by the model in a folder. That is loaded when it is first needed."""

    def __init__(self, model: Path = SHIPPED) -> None:
        self._model = model

    def __call__(self, view: Observation) -> PlaceMap:
        return read_picture(load_place_net(self._model), picture_of(view))
