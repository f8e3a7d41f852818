"""Arrays kept in a temporary file, so that memory does not grow with the data set."""

import os
import tempfile
import weakref
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from foldback_core.types import Array

StoredArray: TypeAlias = Callable[[], Array]
"""Reads its array back."""


class ArrayStore:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (open while any array is wanted)
        weakref.finalize(self, self._file.close)

    def put(self, array: Array) -> StoredArray:
        start, size, dtype, shape = self._file.tell(), array.nbytes, array.dtype, array.shape
        self._file.write(array.tobytes())
        self._file.flush()
        return lambda: np.frombuffer(os.pread(self._file.fileno(), size, start), dtype).reshape(
            shape
        )
