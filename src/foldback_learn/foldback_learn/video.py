"""The colour images of one demonstration, at the camera's rate, as JPEG files end to end."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from foldback_core.errors import bad_input
from foldback_core.types import Array
from foldback_learn.manifest import read_arrays, write_arrays

VERSION = 1
_QUALITY = 90


def encode_image(rgb: Array) -> bytes:
    Image.fromarray(rgb).save(file := io.BytesIO(), "JPEG", quality=_QUALITY)
    return file.getvalue()


def decode_image(jpeg: bytes) -> Array:
    """(H, W, 3) RGB bytes."""
    try:
        return np.asarray(Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB"))
    except (OSError, Image.DecompressionBombError):
        raise bad_input("one of its images is damaged") from None


@dataclass(frozen=True, eq=False)
class Video:
    steps: Array
    """(K,) when each image was captured, as the fractional number of actions executed."""
    jpegs: Sequence[bytes]

    def nearest(self, steps: Array) -> list[bytes]:
        """The image that shows each of these moments best."""
        between = (self.steps[:-1] + self.steps[1:]) / 2
        return [self.jpegs[index] for index in between.searchsorted(steps)]

    def write(self, path: Path) -> None:
        arrays = {
            "version": np.array([VERSION]),
            "steps": self.steps,
            "ends": np.cumsum([len(jpeg) for jpeg in self.jpegs]),
            "jpegs": np.frombuffer(b"".join(self.jpegs), np.uint8),
        }
        write_arrays(path, arrays)

    @classmethod
    def read(cls, path: Path) -> "Video":
        arrays = read_arrays(path, "file of images")
        version, steps, ends, data = (
            arrays.get(name, np.zeros(0)).ravel() for name in ("version", "steps", "ends", "jpegs")
        )
        if version.tolist() != [VERSION]:
            raise bad_input(f"{path} is not a file of images of version {VERSION}")
        whole = 0 < len(steps) == len(ends) and ends.dtype.kind == "i" and ends[-1] == len(data)
        if not (whole and (np.diff(steps) >= 0).all()):
            raise bad_input(f"the file of images {path} is damaged: its arrays do not agree")
        return cls(steps, [part.tobytes() for part in np.split(data, ends[:-1])])
