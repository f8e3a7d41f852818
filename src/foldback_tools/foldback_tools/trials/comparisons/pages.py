"""The figures as Markdown, and as plots."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from foldback_tools.trials.comparisons.figures import Figures
from foldback_tools.trials.comparisons.tables import TABLES


def _rate(value: float | None, digits: int = 2) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def markdown(tables: Mapping[str, Sequence[Figures]], monitor: Mapping[str, Any]) -> str:
    environment = Environment(
        loader=PackageLoader("foldback_tools"), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["rate"] = _rate
    template = environment.get_template("tables.md.j2")
    return template.render(definitions=TABLES, tables=tables, monitor=monitor)


def plot(title: str, rows: Sequence[Figures]) -> bytes:
    """A PNG of each row's FS and its interval, beside the paper's."""
    figure = Figure(figsize=(8, 1.6 + 0.28 * len(rows)), layout="constrained")
    axes, places = figure.subplots(), range(len(rows))
    axes.hlines(places, *zip(*(row["fs_interval"] for row in rows), strict=True))
    axes.plot([row["fs"] for row in rows], places, "o", label="Simulated, with 95% interval")
    paper = [row["paper_fs"] for row in rows]
    axes.plot(paper, places, "x", label="The paper's real robot, not directly comparable")
    axes.set_yticks(places, [f"{row['case']}: {row['method']}" for row in rows])
    axes.set(title=title, xlabel="FS", xlim=(-0.02, 1.02), ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(png := io.BytesIO(), format="png")
    return png.getvalue()
