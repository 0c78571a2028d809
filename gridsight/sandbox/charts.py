"""A matplotlib backend: Agg, remembering what a program drew even after it closes or clears it."""

import io
from typing import Any

from matplotlib import pyplot
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from gridsight.sandbox import svg
from gridsight.sandbox.legible import make_legible
from gridsight.sandbox.plotted import plotted

#: Each figure, with its picture as it was last saved.
_figures: dict[Figure, bytes | None] = {}
_shown: list[bytes] = []
_lacking: set[str] = set()
#: The job sets this before its program runs.
settings = {"format": "png"}


class FigureManager(FigureManagerBase):
    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        """As when a person closes the windows: the next plot starts a new figure."""
        for figure, saved in list(_figures.items()):
            is_as_saved = saved and not figure.stale
            if picture := saved if is_as_saved else _render(figure) or saved:
                _shown.append(picture)
        pyplot.close("all")
        _figures.clear()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        _figures.setdefault(figure)

    def print_figure(self, *args: Any, **kwargs: Any) -> Any:
        written = super().print_figure(*args, **kwargs)
        if self.figure in _figures:
            _figures[self.figure] = _render(self.figure)
            self.figure.stale = False
        return written


def collect(last: object) -> bytes | None:
    """All that was drawn, as one picture with the figures one above another."""
    if isinstance(last, Figure) and not isinstance(last.canvas, FigureCanvas):
        FigureCanvas(last)
    FigureManager.pyplot_show()
    pictures, _shown[:] = _shown[:], []
    if len(pictures) < 2:
        return pictures[0] if pictures else None
    return svg.stacked(pictures) if settings["format"] == "svg" else _stacked(pictures)


def notes() -> list[str]:
    """What the user should know about what was drawn."""
    note = f"No installed font has {''.join(sorted(_lacking)[:10])}. Install the Noto fonts to see it."
    return [note] if _lacking else []


def _stacked(pngs: list[bytes]) -> bytes:
    images = [Image.open(io.BytesIO(png)) for png in pngs]
    sheet = Image.new("RGB", (max(i.width for i in images), sum(i.height for i in images)), "white")
    top = 0
    for image in images:
        sheet.paste(image, (0, top))
        top += image.height
    sheet.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _render(figure: Figure) -> bytes | None:
    if not any(axes.has_data() or axes.tables or axes.texts for axes in figure.axes):
        return None
    _lacking.update(make_legible(figure))
    file, format = io.BytesIO(), settings["format"]
    metadata = plotted(figure) if format == "png" else None
    FigureCanvasAgg.print_figure(figure.canvas, file, format=format, bbox_inches="tight", metadata=metadata)
    return file.getvalue()
