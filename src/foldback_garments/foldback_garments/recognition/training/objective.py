"""The landmark net's losses, on a batch of examples that are mirrored and stretched afresh."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foldback_garments.recognition.network import MIRRORED, STRIDE, LandmarkNet, Prediction
from foldback_garments.recognition.training.examples import NO_LABEL, Examples

_SCALE, _STRETCH = 0.04, 0.015
_VOTER_SPREAD = 0.012
"""The nodes that should vote for a landmark are those within about this of the nearest."""
_ERROR_UNIT = 0.005
"""Errors count in proportion up to about this, and by their logarithm beyond."""
_ROUGH_ERROR = 0.05
"""How far a rough landmark may be from the true one, in metres."""
_CLASS_WEIGHT = 1.0


def losses(
    net: LandmarkNet, examples: Examples, batch: int, rng: np.random.Generator
) -> dict[str, Tensor]:
    rows = rng.integers(len(examples.edge), size=batch)
    varied = _varied(Examples(*(field[rows] for field in examples)), rng)
    device = next(net.parameters()).device
    edge, heights, summary, landmarks, channels, exact, categories, state, garment = (
        torch.tensor(field, device=device) for field in varied
    )
    predicted = net(edge, heights, summary)
    beliefs = predicted.category.log_softmax(1).masked_fill(~categories, -torch.inf)
    classes = (
        -beliefs.logsumexp(1).mean()
        + functional.cross_entropy(predicted.state, state)
        + functional.binary_cross_entropy_with_logits(predicted.garment, garment)
    )
    return _landmark_losses(predicted, landmarks, channels, exact) | {
        "classes": _CLASS_WEIGHT * classes
    }


def _varied(batch: Examples, rng: np.random.Generator) -> Examples:
    """With places as complex numbers, the nodes at other edge points, and half in a mirror."""
    count, points = batch.edge.shape[:2]
    mirror = rng.random((count, 1)) < 0.5
    order = (np.where(mirror, -1, 1) * np.arange(points) + rng.integers(STRIDE)) % points
    scale = np.exp(rng.normal(0, _SCALE, (count, 1)))
    stretch = rng.normal(0, _STRETCH, (count, 1, 2)) @ [1, 1j]

    def moved(xy: np.ndarray) -> np.ndarray:
        places = xy @ [1, 1j]
        places = scale * np.where(mirror, places.conj(), places)
        return (places + stretch * places.conj()).astype(np.complex64)

    rows, swapped = np.arange(count)[:, None], mirror & (batch.channels != NO_LABEL)
    return batch._replace(
        edge=moved(batch.edge[rows, order]),
        heights=batch.heights[rows, order],
        landmarks=moved(batch.landmarks),
        channels=np.where(swapped, np.take(MIRRORED, batch.channels.clip(0)), batch.channels),
    )


def _landmark_losses(
    predicted: Prediction, landmarks: Tensor, channels: Tensor, exact: Tensor
) -> dict[str, Tensor]:
    """Which nodes vote, where each of their votes falls, and where their mean does."""
    labelled = (channels != NO_LABEL).float()
    # Each garment counts alike, however many landmarks it has.
    shares = labelled / labelled.sum(1, keepdim=True).clamp(min=1) / len(labelled)
    chosen = channels.clamp(min=0)[:, None].expand(*predicted.nodes.shape, -1)
    weights = predicted.weights.gather(2, chosen).log_softmax(1)
    misses = predicted.votes.gather(2, chosen) - landmarks[:, None]
    distances = (predicted.nodes[..., None] - landmarks[:, None]).abs()
    farther = distances - distances.amin(1, keepdim=True)
    closeness = -((farther / _VOTER_SPREAD) ** 2) / 2
    # The floor keeps the weights of far nodes from becoming denormal numbers, which are slow.
    closeness = closeness.clamp(min=-30)
    voters = closeness.softmax(1)
    mean_miss = ((weights.clamp(min=-20) + closeness).softmax(1) * misses).sum(1)
    # A rough landmark asks only that some nodes near it vote, and for a place near it.
    nearby = weights.clamp(min=-20) - 30 * (farther > _ROUGH_ERROR)
    excess = ((nearby.softmax(1) * misses).sum(1).abs() - _ROUGH_ERROR).relu()
    rough = (excess / _ROUGH_ERROR).log1p() - nearby.logsumexp(1)
    rough_shares, shares = shares * ~exact[:, None], shares * exact[:, None]
    return {
        "rough": (rough_shares * rough).sum(),
        "voters": (shares * (voters * (voters.log() - weights)).sum(1)).sum(),
        "votes": (shares * (voters * (misses.abs() / _ERROR_UNIT).log1p()).sum(1)).sum(),
        "landmarks": (shares * (mean_miss.abs() / _ERROR_UNIT).log1p()).sum(),
    }
