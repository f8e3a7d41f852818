"""From cells of cloth to one garment, with the parts that only their height gives away."""

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.bare_table import Split
from foldback_camera.segmentation.faint import border_shares, plain_cloth
from foldback_camera.segmentation.masks import (
    blurred,
    closed_by_disc,
    dilated,
    distances_to,
    eroded,
    filled,
    solid,
    sums_by,
)
from foldback_camera.segmentation.surface import Surface
from foldback_camera.segmentation.top_view import TopView
from foldback_core.types import Array

_LEAST_AREA = 0.003
_LEAST_PIECE = 0.0008
"""m². Anything smaller is a speck, unless it is one of many that make a pattern."""
_REACHES = (0.012, 0.02, 0.03, 0.045, 0.06)
"""Pieces within twice one of these may be one garment, with a stripe between."""
_NARROWEST_BORDER, _USUAL_BORDER, _WIDEST_BORDER = 0.012, 0.024, 0.064
_LEAST_PLAIN = 0.4
"""A border is looked for if this share of the garment is clearly unlike the table."""
_NEARLY_ALL, _HINTED, _CONVINCED, _SURE_PART = 0.8, 0.15, 0.9, 0.25
"""If so much of it is, a fringe of hinted cells is kept only if that part of it is convincing."""
_BESIDE, _LEAST_COLOR, _LEAST_HEIGHT = 3, 0.02, 0.003
"""If less is, the rest must differ so much from the table within so many cells. The network may
take a small cloth for the print on a larger one."""
_EDGE = 0.08
"""Cloth this near the outline tells how thick it is, m."""
_ONE_LAYER = 0.008
_HINT, _SURE = 2.5, 4.0
"""In standard errors."""


def _largest(view: TopView, pieces: Array, joined: Array) -> Array:
    """The pieces in that part of `joined` which holds most of them."""
    labels, _ = ndimage.label(joined)
    return pieces & (labels == sums_by(labels, pieces & view.seen).argmax())


def _bridged(view: TopView, pieces: Array) -> tuple[Array, Array]:
    """The largest group of pieces that nearly touch, and the same with its stripes filled in."""
    labels, count = ndimage.label(pieces)
    if count == 1:
        return pieces, pieces
    areas = sums_by(labels, pieces & view.seen) * view.pitch**2
    distances = distances_to(pieces) * view.pitch
    groups = [labels == areas.argmax()]
    groups += [_largest(view, pieces, distances <= reach + view.pitch / 2) for reach in _REACHES]
    sizes = np.array([np.count_nonzero(group & view.seen) for group in groups]) * view.pitch**2
    first = int(np.argmax(sizes >= sizes[-1] - _LEAST_PIECE))
    if first == 0:
        return groups[0], groups[0]
    radius = 1.5 * _REACHES[first - 1] / view.pitch + 1.5
    return groups[min(first, 2)], closed_by_disc(groups[first], radius)


def _stripes_are_cloth(view: TopView, found: Split, pieces: Array, whole: Array) -> bool:
    """Unless they are clearly lower than the pieces between which they lie."""
    surface = _one_layer(view, found, whole)
    (step, dip), (_, error) = surface.steps(np.array([whole, whole & ~dilated(pieces)]))
    return bool(-dip < max(step / 2, _SURE * found.noise * error))


def _evidence(surface: Surface, masks: Array, noise: float) -> Array:
    """(K,) by how much a step around each mask lowers the fit's sum of squares, in variances."""
    heights, errors = surface.steps(masks, together=False)
    return (np.maximum(heights, 0) / (noise * errors)) ** 2


def _sides(patch: Array) -> Array:
    """(4, 2) outward directions: those of the smallest rectangle around the patch."""
    edge = np.argwhere(patch & ~eroded(patch))
    angles = np.radians(np.arange(0, 90, 2.0))
    axes = np.array([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]])
    best = axes[..., np.ptp(edge @ axes, axis=1).prod(axis=0).argmin()]
    return np.concatenate([best, -best])


def _shifted(patch: Array, shift: Array) -> Array:
    """By (2,) cells. What leaves the image is lost."""
    (down, right), moved = np.rint(shift).astype(int), np.zeros_like(patch)
    kept = patch[max(-down, 0) : len(patch) - down, max(-right, 0) : patch.shape[1] - right]
    moved[max(down, 0) :, max(right, 0) :][: len(kept), : kept.shape[1]] = kept
    return moved


def _swept(patch: Array, direction: Array, cells: int) -> Array:
    """(cells + 1, H, W) the patch, drawn out farther and farther in one direction."""
    masks = [patch]
    for step in range(1, cells + 1):
        masks.append(masks[-1] | _shifted(patch, step * direction))
    return np.array(masks)


def _widest_with_evidence(surface: Surface, masks: Array, view: TopView, noise: float) -> Array:
    """Of ever wider masks, the one whose edge is on the step; the first unless that is sure."""
    evidence = _evidence(surface, masks, noise)
    narrow = evidence[: max(1, int(np.ceil(_NARROWEST_BORDER / view.pitch)))].max()
    return masks[evidence.argmax() if evidence.max() > narrow + _SURE**2 else 0]


def _with_border(view: TopView, found: Split, patch: Array) -> Array:
    """Widened to where the step is: all round, and then on each side."""
    cells, sides, noise = view.cells(_WIDEST_BORDER), _sides(patch), found.noise
    strips = [_shifted(patch, view.cells(_USUAL_BORDER) * side) & ~patch for side in sides]
    if (
        _evidence(found.surface, np.array([*strips, np.any(strips, axis=0)]), noise).max()
        < _HINT**2
    ):
        return patch
    surface = _one_layer(view, found, patch)
    rings = distances_to(patch) <= np.arange(cells + 1)[:, None, None] + 0.3
    patch = _widest_with_evidence(surface, rings, view, noise)
    for side in sides:
        patch = _widest_with_evidence(surface, _swept(patch, side, cells), view, noise)
    return patch


def _one_layer(view: TopView, found: Split, patch: Array) -> Surface:
    """The surface through the table and through the flat cloth near the patch's outline."""
    heights = blurred(view.heights - found.surface.heights)
    deep = eroded(patch, view.cells(_EDGE))
    others = dilated(found.cloth) & ~dilated(patch)
    return Surface(view, (heights < _ONE_LAYER) & ~deep & ~others)


def _largest_patch(view: TopView, found: Split) -> Array:
    """(H, W) the largest patch of cloth, whole. It is empty if there is none."""
    pieces = solid(found.cloth)
    if not (pieces & view.seen).any():
        return np.zeros_like(pieces)
    near, patch = _bridged(view, pieces)
    if patch is not near and not _stripes_are_cloth(view, found, pieces & patch, patch):
        patch = near
    if np.count_nonzero(patch & view.seen) * view.pitch**2 < _LEAST_AREA:
        return np.zeros_like(patch)
    return filled(patch)


def _without_fringes(shares: Array, plain: Array) -> Array:
    """Beside plain cloth, what the network is unsure of is more often glare or shade than a hem."""
    labels, _ = ndimage.label((shares > _HINTED) & ~plain)
    sure = sums_by(labels, shares > _CONVINCED) > _SURE_PART * sums_by(labels, shares > 0.5)
    return np.where((labels > 0) & ~sure[labels], np.float32(0), shares)


def _shows(view: TopView, cloth: Array, beside: Array) -> bool:
    """Whether supposed cloth differs at all from the table beside it, in colour or in height."""
    cloth, beside = cloth & view.seen, beside & view.seen
    if not (cloth.any() and beside.any()):
        return True
    color, height = (
        np.median(image[cloth], axis=0) - np.median(image[beside], axis=0)
        for image in (view.colors, view.heights)
    )
    return bool(np.linalg.norm(color) > _LEAST_COLOR or height > _LEAST_HEIGHT)


def garment_shares(view: TopView, found: Split) -> tuple[Array, Array]:
    """(H, W) the garment's cells, with any border, and how much of each cell is cloth."""
    patch = _largest_patch(view, found)
    shares = np.where(patch & (found.shares <= 0.5), np.float32(1), found.shares)
    if patch.all() or not patch.any():
        return patch, shares
    plain = plain_cloth(view, patch, found.table)
    if np.count_nonzero(plain) < _LEAST_PLAIN * np.count_nonzero(patch):
        if _shows(view, patch & ~dilated(plain), dilated(patch, _BESIDE) & ~patch):
            return patch, shares
        return patch & dilated(plain), shares * dilated(plain)
    border = border_shares(view, plain)
    if not border.any():
        border = (_with_border(view, found, plain) & ~plain).astype(np.float32)
    if not border.any() and np.count_nonzero(plain) > _NEARLY_ALL * np.count_nonzero(patch):
        shares = _without_fringes(shares, plain)
        patch = patch & (shares > 0.5)
    return patch | (border > 0.5), np.maximum(shares, border)
