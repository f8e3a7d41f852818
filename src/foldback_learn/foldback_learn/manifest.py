"""The JSON files that describe a data set or a model, and the arrays stored beside them."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

import safetensors
import safetensors.numpy
from pydantic import Field

from foldback_core.errors import bad_input
from foldback_core.formats.files import read_limited, write_atomically
from foldback_core.settings import Settings
from foldback_core.types import Array

_MANIFEST_LIMIT = 2**20
_ARRAYS_LIMIT = 2**31


class Manifest(Settings):
    """Subclasses name their file and the newest version of their format."""

    FILE: ClassVar[str]
    VERSION: ClassVar[int] = 1

    version: int = Field(1, ge=1, description="The version of the format")

    @classmethod
    def _values(cls, folder: Path) -> dict[str, Any]:
        path = folder / cls.FILE
        try:
            values = json.loads(read_limited(path, _MANIFEST_LIMIT, "manifest"))
        except (ValueError, RecursionError) as error:
            raise bad_input(f"{path} is not valid JSON: {error}") from None
        version = values.get("version") if isinstance(values, dict) else None
        if not isinstance(version, int) or version > cls.VERSION:
            raise bad_input(
                f"{path} has format version {version!r}; this release reads up to {cls.VERSION}"
            )
        return values

    @classmethod
    def stored_version(cls, folder: Path) -> int:
        return cls._values(folder)["version"]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.parse(cls._values(folder), str(folder / cls.FILE))

    def write(self, folder: Path) -> None:
        write_atomically(folder / self.FILE, (self.model_dump_json(indent=2) + "\n").encode())


def read_arrays(path: Path, what: str) -> dict[str, Array]:
    try:
        return safetensors.numpy.load(read_limited(path, _ARRAYS_LIMIT, what))
    except safetensors.SafetensorError as error:
        raise bad_input(f"the {what} {path} is damaged: {error}") from None
    except KeyError as error:  # How safetensors says that NumPy lacks a type, such as bfloat16.
        raise bad_input(
            f"the {what} {path} holds numbers of the type {error.args[0]}; save them as float32"
        ) from None


def write_arrays(path: Path, arrays: dict[str, Array]) -> None:
    write_atomically(path, safetensors.numpy.save({k: v.copy() for k, v in arrays.items()}))
