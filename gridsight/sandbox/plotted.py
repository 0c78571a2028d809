"""A digest of what figures plot, by which two charts are compared whatever their colours and labels."""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.patches import Wedge
from numpy.typing import ArrayLike


def plotted(figure: Figure) -> dict[str, str]:
    """PNG metadata. It is empty if the figure has no bars, slices, lines or points."""
    series = sorted((kind, digits) for axes in figure.axes for kind, digits in _series(axes) if digits)
    return {"Plotted": hashlib.sha256(repr(series).encode()).hexdigest()} if series else {}


def _series(axes: Axes) -> Iterator[tuple[str, bytes]]:
    """The order of values counts only along a line."""
    bars = [group.datavalues for group in axes.containers if isinstance(group, BarContainer)]
    points = [group.get_offsets() for group in axes.collections if isinstance(group, PathCollection)]
    slices = [patch.theta2 - patch.theta1 for patch in axes.patches if isinstance(patch, Wedge)]
    yield "bar", np.sort(_rounded(bars)).tobytes()
    yield "scatter", np.sort(_rounded(points)).tobytes()
    yield "pie", np.sort(np.round(slices, 2)).tobytes()
    for line in axes.lines:
        yield "line", _rounded([line.get_ydata(orig=False)]).tobytes()


def _rounded(groups: Iterable[ArrayLike | None]) -> np.ndarray:
    return np.concatenate([[], *(np.ravel(np.asarray(group, float)) for group in groups)]).astype(np.float32)
