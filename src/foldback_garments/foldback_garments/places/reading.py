"""From a view to its place map, by the place network."""

from functools import cache
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np
import torch
from pydantic import Field
from scipy import ndimage
from torch import Tensor

from foldback_core.types import Array, Observation
from foldback_garments.outline import turned
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.network import SHAPE_CELLS, SHAPE_PITCH, STRIDE, Cells, PlaceNet
from foldback_garments.places.picture import Picture, diameter, picture_of, warp_into
from foldback_garments.places.place_map import PITCH, Lays, PlaceMap, best_apart
from foldback_learn.manifest import Manifest
from foldback_learn.model_files import load_weights, reading_model

SHIPPED = Path(__file__).parent / "model"
SYMMETRIES = np.array(
    [np.diag(signs)[::order] for order in (1, -1) for signs in ((1, 1), (-1, 1), (1, -1), (-1, -1))]
)
"""(8, 2, 2) a top or pants have the first two, a towel four, and a napkin all."""
_TURNS = [turned(np.diag([1, (-1) ** step]), (step + 0.3) * np.pi / 6) for step in range(12)]
"""The picture is read at each, and every second one mirrors it. The network's mistakes seldom come
again at another turn."""
_GRASPS = 48
"""Lays are judged for the pairs of so many points."""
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


def _at_each_turn(picture: Picture, cells: Array) -> tuple[Tensor, Tensor]:
    """A batch of the picture's turns, and the (2, T, N) rows and columns of (N, 2) cells in it."""
    side = STRIDE * int(np.ceil((diameter(picture.planes) + 4) / STRIDE))
    warps = np.array([warp_into(side, picture.planes, turn) for turn in _TURNS])
    batch = np.array([cv2.warpAffine(picture.planes, warp, (side, side)) for warp in warps])
    where = np.rint(warps[:, :, :2] @ cells.T[::-1] + warps[:, :, 2:]).astype(int).clip(0, side - 1)
    return torch.from_numpy(batch), torch.from_numpy(where).flip(1).transpose(0, 1)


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


@torch.inference_mode()
def read_picture(network: PlaceNet, picture: Picture) -> PlaceMap:
    cells = np.argwhere(picture.planes[..., 0] > 0)
    batch, where = _at_each_turn(picture, cells)
    found, turns = network(batch), torch.arange(len(batch))[:, None]
    beliefs = found.cells.cloth[turns, *where].mean(0).numpy()
    cloth = beliefs >= min(0, np.median(beliefs))
    where = where[..., cloth]
    read = Cells(*(image[turns, *where] for image in found.cells))
    readings = read.places, read.sure.sigmoid(), found.shape
    places, confidence, grid = _consensus(*(each.numpy() for each in readings))
    single, mends = (each.sigmoid().mean(0).numpy() for each in (read.single, read.mends))
    heights, depths = (each.mean(0).numpy() for each in (read.heights, read.depths))
    points = np.column_stack([(cells[cloth] + picture.corner) * PITCH, heights])
    shape = FlatShape(_outline(grid, places, depths, confidence))
    grasps = best_apart(points, read.promise.mean(0).numpy(), _GRASPS)
    errors, *sizes = network.judge(found, *where[..., grasps]).mean(0).permute(2, 0, 1).numpy()
    lays, disorder = Lays(grasps, np.exp(errors), *sizes), float(found.disorder.mean().exp())
    return PlaceMap(points, places, confidence, shape, single, mends, lays, disorder)


def read_places(view: Observation) -> PlaceMap:
    """`ReadPlaces`, by the shipped network. That is loaded when it is first needed."""
    return read_picture(load_place_net(), picture_of(view))
