"""A printed chessboard, and finding it in a frame."""

import io

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander2d
from PIL import Image
from scipy.ndimage import map_coordinates

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.robot.camera_frames import OPTICAL_FROM_BODY
from foldback_core.types import Array, Cloud

SQUARES = (8, 5)
"""One count is even and the other odd, so that the board differs from itself half turned."""
SQUARE = 0.03
"""m. The fit allows for a printer that scales it."""
PAGE = (0.279, 0.21)
"""It fits both A4 and Letter, m."""
_INNER = (SQUARES[0] - 1, SQUARES[1] - 1)
CORNERS = SQUARE * np.array(
    [(x - (_INNER[0] - 1) / 2, y - (_INNER[1] - 1) / 2, 0) for y, x in np.ndindex(_INNER[::-1])]
)
"""(28, 3) row by row from the board's middle: x to the right, y down, and z into the page."""

_DOTS_PER_METRE = 10_000
_METRES_PER_INCH = 0.0254
_LEAST_WIDTH = 1280
"""A narrower image is enlarged to about this, for OpenCV's detector, pixels."""
_LEAST_CONTRAST = 0.25
"""Between any two squares that touch, as a share of the median."""
_LENS_DEGREES = (5, 5)
_LENS_SAMPLES = 5000


def page() -> Image.Image:
    """The first square is black."""
    size = np.rint(np.multiply(PAGE, _DOTS_PER_METRE)).astype(int)
    squares = Image.fromarray(np.indices(SQUARES[::-1]).sum(axis=0) % 2 == 1)
    dots = round(SQUARE * _DOTS_PER_METRE)
    board = squares.resize((dots * SQUARES[0], dots * SQUARES[1]))
    sheet = Image.new("1", tuple(size), "white")
    sheet.paste(board, tuple((size - board.size) // 2))
    return sheet


def page_as_pdf() -> bytes:
    page().save(data := io.BytesIO(), "PDF", resolution=_DOTS_PER_METRE * _METRES_PER_INCH)
    return data.getvalue()


class Lens:
    """The ray of each pixel, fitted to the points of a frame. So it needs no intrinsics."""

    def __init__(self, cloud: Cloud) -> None:
        if cloud.points.ndim != 3 or cloud.colors is None or cloud.frame == "base":
            raise bad_input(
                "the board needs the camera's own image: an organised cloud with colour, or "
                "--camera depth"
            )
        points = cloud.points @ OPTICAL_FROM_BODY.T if cloud.frame == "body" else cloud.points
        pixels = np.argwhere(np.isfinite(points).all(axis=2) & (points[..., 2] > 0))
        pixels = np.random.default_rng(0).permutation(pixels)[:_LENS_SAMPLES]
        seen, self._size = points[tuple(pixels.T)], np.array(points.shape[1::-1])
        self._terms = np.linalg.lstsq(self._basis(pixels[:, ::-1]), seen[:, :2] / seen[:, 2:])[0]

    def _basis(self, pixels: Array) -> Array:
        x, y = (2 * pixels / self._size - 1).T
        return legvander2d(x, y, _LENS_DEGREES)

    def rays(self, pixels: Array) -> Array:
        """(N, 2) x over z and y over z in the optical frame, of (N, 2) columns and rows."""
        return self._basis(pixels) @ self._terms


def find_corners(colors: Array) -> Array:
    """(28, 2) the column and row of each of `CORNERS` in an RGB image."""
    zoom = max(round(_LEAST_WIDTH / colors.shape[1]), 1)
    grey = cv2.cvtColor(np.ascontiguousarray(colors), cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    found, corners = cv2.findChessboardCornersSB(grey, _INNER, flags=cv2.CALIB_CB_EXHAUSTIVE)
    if found:
        grid = corners.reshape(*_INNER[::-1], 2).astype(float)
        (across_x, across_y), (down_x, down_y) = grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]
        grid = grid if across_x * down_y > across_y * down_x else grid[::-1]
        for pixels in (grid.reshape(-1, 2), grid.reshape(-1, 2)[::-1]):
            if _shows_the_board(grey, pixels):
                return (pixels + 0.5) / zoom - 0.5
    raise FoldBackError(
        ErrorCode.NOT_CALIBRATED,
        "the camera does not see the whole board; turn it to the camera, or bring it nearer",
    )


def _shows_the_board(grey: Array, corners: Array) -> bool:
    """Whether every square is where these corners put it. OpenCV's grid can be a column out."""
    to_image, _ = cv2.findHomography(CORNERS[:, :2], corners)
    middles = SQUARE * (np.indices(SQUARES).T - (np.array(SQUARES) - 1) / 2)
    columns, rows = cv2.perspectiveTransform(middles, to_image).T
    shades = map_coordinates(grey.astype(float), [rows, columns], order=1)
    lightness = np.where(np.indices(SQUARES).sum(axis=0) % 2, shades, -shades)
    pairs = lightness[1:] + lightness[:-1], lightness[:, 1:] + lightness[:, :-1]
    return min(map(np.min, pairs)) > _LEAST_CONTRAST * np.median(pairs[0]) > 0
