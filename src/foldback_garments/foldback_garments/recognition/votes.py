"""Asking the landmark net about one garment, and counting its votes."""

from typing import NamedTuple

import numpy as np
import torch

from foldback_core.types import Array
from foldback_garments.categories import LANDMARKS, Family
from foldback_garments.recognition.corners import tightest_box
from foldback_garments.recognition.network import CHANNELS, MIRRORED, STRIDE, LandmarkNet
from foldback_garments.recognition.top_view import EdgeFeatures

_AGREEMENT = 0.025
"""Votes within about this of each other are for the same place."""
_CANDIDATES = 32
_SIDES = {"left": -1, "right": 1}
_ENDS = {"hem": -1, "shoulder": 1, "neck": 1, "waist": -1, "cuff_outer": 1, "cuff_inner": 1}
"""On which side of a garment's middle a landmark lies, along x and along y of its flat frame."""
_OVER_THE_MIDDLE = 0.05
"""How far it may stray to the other side, in metres."""
_MISPLACED = 0.01
"""What is left of the weight of a vote that lies farther than that."""


class Votes(NamedTuple):
    """Places are complex numbers, and the rest are probabilities."""

    votes: Array
    """(V, channels)"""
    weights: Array
    """(V, channels)"""
    category: Array
    state: Array
    garment: float


def predict_votes(net: LandmarkNet, view: EdgeFeatures) -> Votes:
    """The net is asked with its nodes at each of the edge's points, every other time mirrored."""
    count, middle = len(view.edge), view.edge.mean(axis=0) @ [1, 1j]
    shifts = np.arange(STRIDE)[:, None]
    mirror = shifts % 2 == 1
    order = (np.where(mirror, -1, 1) * np.arange(count) + shifts) % count
    edge = view.edge[order] @ [1, 1j] - middle
    inputs = (
        np.where(mirror, edge.conj(), edge).astype(np.complex64),
        view.heights[order].astype(np.float32),
        np.tile(view.summary, (STRIDE, 1)).astype(np.float32),
    )
    device = next(net.parameters()).device
    with torch.inference_mode():
        answer = net(*(torch.tensor(array, device=device) for array in inputs))
    votes, weights = answer.votes.cpu().numpy(), answer.weights.softmax(1).cpu().numpy()
    votes = np.where(mirror[..., None], votes[..., MIRRORED].conj(), votes) + middle
    weights = np.where(mirror[..., None], weights[..., MIRRORED], weights)
    return Votes(
        np.concatenate(votes),
        np.concatenate(weights).astype(float),
        answer.category.softmax(1).mean(0).cpu().numpy(),
        answer.state.softmax(1).mean(0).cpu().numpy(),
        float(answer.garment.sigmoid().mean()),
    )


def voted_landmarks(result: Votes, family: Family, edge: Array) -> Array:
    """(L, 2) the family's landmarks. A rectangle's are in the order of `tightest_box`."""
    votes, weights = result.votes[:, CHANNELS[family]], result.weights[:, CHANNELS[family]]
    if family == "rectangle":
        # The corners share their votes, which are dealt out by the box around the edge.
        nearest = np.abs(votes - tightest_box(edge) @ [1, 1j]).argmin(axis=1)
        weights = weights * (nearest[:, None] == np.arange(4))
    else:
        weights = weights * np.where(_misplaced(votes, weights, family, edge), _MISPLACED, 1)
    places = np.array([_mode(*column) for column in zip(votes.T, weights.T + 1e-30, strict=True)])
    return np.column_stack([places.real, places.imag])


def _misplaced(votes: Array, weights: Array, family: Family, edge: Array) -> Array:
    """(V, L) which votes are on the wrong side or end, as all the votes together turn the garment.

    Where an outline is nearly a box, one landmark alone may be voted to the opposite corner.
    """
    parts = (name.rpartition("_") for name in LANDMARKS[family])
    sides, ends = np.transpose(
        [(_SIDES.get(side, 0), _ENDS.get(part, 0)) for part, _, side in parts]
    )
    places = votes - edge.mean(axis=0) @ [1, 1j]
    turn = np.angle(np.vdot(sides + 1j * ends, (places * weights).sum(axis=0)))
    flat = places * np.exp(-1j * turn)
    return np.minimum(sides * flat.real, ends * flat.imag) < -_OVER_THE_MIDDLE


def _mode(votes: Array, weights: Array) -> complex:
    """The mean of the votes around the best supported one."""
    candidates = votes[np.argsort(-weights)[:_CANDIDATES], None]
    support = weights * np.exp(-((np.abs(votes - candidates) / _AGREEMENT) ** 2) / 2)
    return complex(np.average(votes, weights=support[support.sum(axis=1).argmax()]))
