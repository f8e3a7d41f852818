"""Surfaces and prints from photographs of garments, each `NAME.jpg` with its `NAME.mask.png`."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from foldback_core.errors import bad_input
from foldback_core.types import Array

_LONGEST_SIDE = 320
"""Pixels. A photograph of about a metre then has the camera's own resolution."""
_FRINGE = 4
"""Pixels inside the mask's edge that may not be garment."""
_SHADOW = 9
"""Pixels outside it that may be garment, or its shadow."""
_LEAST_PIXELS = 200
_REFLECTIONS = 4


@lru_cache(maxsize=4)
def photos_in(folder: Path) -> list[Path]:
    """Raises `BAD_INPUT` unless there are some, and each has its mask."""
    photos = sorted(p for p in folder.glob("[!.]*") if p.suffix.lower() in (".jpg", ".jpeg"))
    if not photos:
        raise bad_input(f"{folder} is not a folder of photographs (NAME.jpg with NAME.mask.png)")
    for photo in photos:
        if not mask_path(photo).exists():
            raise bad_input(f"the photograph {photo} has no mask {mask_path(photo).name}")
    return photos


def mask_path(photo: Path) -> Path:
    return photo.with_suffix(".mask.png")


def _opened(path: Path, mode: str) -> Image.Image:
    try:
        return ImageOps.exif_transpose(Image.open(path)).convert(mode)
    except (OSError, Image.DecompressionBombError) as error:
        raise bad_input(f"cannot read the picture {path}: {error}") from None


def read_photo(photo: Path) -> tuple[Array, Array]:
    """(H, W, 3) RGB 0..1, and (H, W) whether each pixel shows the garment."""
    image, mask = _opened(photo, "RGB"), _opened(mask_path(photo), "L")
    if image.size != mask.size:
        raise bad_input(f"the photograph {photo} is {image.size} pixels, and its mask {mask.size}")
    image = ImageOps.contain(image, (_LONGEST_SIDE, _LONGEST_SIDE))
    shares = np.array(mask.point(lambda value: 255 * (value > 0)).resize(image.size))
    return np.array(image, np.float32) / 255, shares > 127


def _continued(image: Array, known: Array) -> Array:
    """With the rest filled by mirroring the known pixels, which keeps their grain."""
    pixels = np.indices(known.shape)
    for reflections_left in reversed(range(_REFLECTIONS + 1)):
        nearest = ndimage.distance_transform_edt(
            ~known, return_distances=False, return_indices=True
        )
        source = 2 * nearest - pixels if reflections_left else nearest
        flat = np.ravel_multi_index(tuple(source), known.shape, mode="clip")
        image, known = image.reshape(-1, 3).take(flat, axis=0), known.take(flat)
        if known.all():
            break
    return image


def _side_of(photo: Path, garment: bool) -> tuple[Array, Array]:
    image, mask = read_photo(photo)
    known = ndimage.minimum_filter(mask == garment, 2 * (_FRINGE if garment else _SHADOW) + 1)
    if known.sum() < _LEAST_PIXELS:
        what = "garment" if garment else "surface around the garment"
        raise bad_input(f"the mask {mask_path(photo)} leaves almost no {what}")
    return image, known


@lru_cache(maxsize=2)
def surface_in(photo: Path) -> Array:
    """(H, W, 3) what the garment lies on, as if it were not there."""
    return _continued(*_side_of(photo, garment=False))


@lru_cache(maxsize=2)
def print_in(photo: Path) -> Array:
    """(H, W, 3) the garment's own colours, continued to fill the box around it."""
    image, known = _side_of(photo, garment=True)
    (box,) = ndimage.find_objects(known.astype(np.uint8))
    return _continued(image[box], known[box])
