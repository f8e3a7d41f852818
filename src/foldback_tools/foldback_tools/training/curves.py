"""The losses of a run of training, as a table and a plot beside its model."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from foldback_core.formats.files import write_atomically
from foldback_core.types import Array


def write_curves(curves: Mapping[str, Array], folder: Path) -> None:
    """For each network that `fit` has trained."""
    for name, curve in curves.items():
        writer = csv.writer(table := io.StringIO(), lineterminator="\n")
        writer.writerow(["step", "training", "held_out"])
        writer.writerows((int(step), *losses) for step, *losses in curve.tolist())
        write_atomically(folder / "curves" / f"{name}.csv", table.getvalue().encode())

        figure = Figure(figsize=(6, 3.5), layout="constrained")
        axes = figure.subplots()
        axes.plot(curve[:, 0], curve[:, 1:], ".-", label=["training", "held out"])
        axes.set(title=name, xlabel="step", ylabel="loss")
        axes.legend()
        figure.savefig(png := io.BytesIO(), format="png")
        write_atomically(folder / "curves" / f"{name}.png", png.getvalue())
