"""A model on disk: a JSON manifest and safetensors weights, never a pickle."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import nn

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_learn.distributed import rank
from foldback_learn.manifest import Manifest, read_arrays, write_arrays


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _weights_file(folder: Path, manifest: Manifest) -> Path:
    return (folder / manifest.FILE).with_suffix(".safetensors")


def save_model(folder: Path, manifest: Manifest, module: nn.Module) -> None:
    """The manifest goes last, so a folder that has one has its weights too."""
    if rank() > 0:
        return
    weights = {name: value.cpu().numpy() for name, value in module.state_dict().items()}
    write_arrays(_weights_file(folder, manifest), weights)
    manifest.write(folder)


def load_weights(folder: Path, manifest: Manifest, module: nn.Module) -> None:
    """Fill `module`, or refuse: every tensor must be there, of the right shape, and finite."""
    path = _weights_file(folder, manifest)
    weights = read_arrays(path, "weights file")
    found = {(name, value.shape) for name, value in weights.items()}
    wanted = {(name, tuple(value.shape)) for name, value in module.state_dict().items()}
    if wrong := sorted({name for name, _ in found ^ wanted}):
        raise bad_input(
            f"{len(wrong)} tensors of {path}, such as {wrong[0]}, do not match {manifest.FILE}"
        )
    if broken := [name for name, value in weights.items() if not np.isfinite(value).all()]:
        raise bad_input(f"{len(broken)} tensors of {path}, such as {broken[0]}, are not finite")
    module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    module.to(best_device()).eval().requires_grad_(False)


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    """Report whatever is wrong with the files read inside as `BAD_MODEL`."""
    try:
        yield
    except FoldBackError as error:
        raise FoldBackError(
            ErrorCode.BAD_MODEL, f"cannot use the model {folder}: {error}"
        ) from None
