"""One page: the tables of its text layer, those in its pictures, and the text that is left."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gridsight.read.image.locate import levelled, overview, reading_order
from gridsight.read.image.page import Page, tilt
from gridsight.read.image.reader import READABLE, UPRIGHT, legibility
from gridsight.read.image.recogniser import LineReader
from gridsight.read.pdf.cells import written_table
from gridsight.read.pdf.finding import open_extents, ruled_extents
from gridsight.read.pdf.lookalikes import is_table
from gridsight.read.pdf.parts import Part, Sheet
from gridsight.read.pdf.prose import titled
from gridsight.read.pdf.scans import is_garbled, recognised_table, recognised_view
from gridsight.read.pdf.source import Drawn, Source
from gridsight.read.pdf.view import View, erased
from gridsight.read.pdf.words import Word, inside, usual_size
from gridsight.table import Box, Table

#: A scan may carry this many words of real text: a page number, a stamp.
_STAMP = 30
#: Pixels in which the text is smaller than this are drawn again, larger.
_SMALL = 15

TableReader = Callable[[View, Box], Table | None]


def read_page(source: Source, read: LineReader, number: int) -> Sheet:
    drawn = source.drawn(number)
    whole = Box(0, 0, *drawn.grey.shape[::-1])
    sheet = Sheet(number, whole.bottom, np.eye(3), [], [])
    if view := _written_view(drawn):
        parts = _parts(view, written_table)
        rest = view.without([part.extent for part in parts])
        if any(
            is_garbled(view, words) for words in (view.words, *(inside(view.words, p.extent) for p in parts))
        ):
            return _scanned(source, read, sheet, drawn.grey, whole)
        if parts or len(view.words) > _STAMP or not view.rules.other.any():
            pictures = [box for box in drawn.pictures if len(inside(drawn.words, box)) < 4]
            scans = [_scanned(source, read, sheet, drawn.grey, box, needs_table=True) for box in pictures]
            to_view = np.linalg.inv(view.page.to_original)
            parts += [
                part.moved(to_view @ scan.to_image)
                for scan in scans
                for part in scan.parts
                if legibility([part.table]) > UPRIGHT
            ]
            for part, matrix in _sideways(rest):
                parts.append(part.moved(to_view @ matrix))
            return _sheet(sheet, view, parts)
        sheet = _sheet(sheet, view, [])
    scan = _scanned(source, read, sheet, drawn.grey, whole)
    return (
        scan
        if scan.parts or len(scan.phrases) > len(sheet.phrases) + _STAMP / 3 or not sheet.phrases
        else sheet
    )


def _sheet(sheet: Sheet, view: View, parts: list[Part]) -> Sheet:
    parts = [parts[index] for index in reading_order([part.extent for part in parts])]
    phrases = view.without([part.extent for part in parts]).phrases
    return Sheet(sheet.number, len(view.artwork), view.page.to_original, parts, phrases)


def _parts(view: View, read: TableReader) -> list[Part]:
    """Grids of rules are the surest sign of a table, so they go first."""
    parts: list[Part] = []
    for ruled in (True, False):
        taken = [part.extent for part in parts]
        view = view.without(taken)
        for extent in ruled_extents(view) if ruled else open_extents(view, taken):
            table = read(view, extent)
            if table and is_table(view, part := Part(table, extent, inside(view.phrases, extent)), ruled):
                parts.append(part)
    return parts


def _written_view(drawn: Drawn) -> View | None:
    """Text may be white on white, covered or clipped away, or lie unseen over the scan it was read from."""
    shown, over_ink = [], []
    for word in drawn.words:
        pixels = drawn.grey[word.place]
        if pixels.tobytes() != drawn.artwork[word.place].tobytes():
            shown.append(word)
        elif pixels.size and np.ptp(pixels) > 60:
            over_ink.append(word)
    scanned = len(over_ink) > max(len(shown), 5)
    if not (words := shown + over_ink * scanned):
        return None
    largest = 2 * usual_size(words)
    words = [word for word in words if word.size < largest or not 10 < word.angle % 90 < 80]  # Watermarks.
    degrees = _upright_turn(words) + (tilt(drawn.grey) if scanned else 0)
    artwork = erased(drawn.grey, words) if scanned else drawn.artwork
    return View.turned(Page(drawn.grey), artwork, words, degrees, scanned)


def _upright_turn(words: list[Word]) -> int:
    [(quarters, _)] = Counter(round(word.angle / 90) % 4 for word in words).most_common(1)
    return -90 * quarters % 360


def _sideways(rest: View) -> Iterator[tuple[Part, np.ndarray]]:
    """Tables that run another way than the page's text, each with the matrix that takes it to the image."""
    words = [word for word in rest.words if word.angle]
    if len(words) >= 6:
        view = View.turned(rest.page, rest.artwork, words, _upright_turn(words))
        parts = _parts(view, written_table)
        for part in titled(parts, view.without([part.extent for part in parts]).phrases):
            yield part, view.page.to_original


def _scanned(
    source: Source, read: LineReader, blank: Sheet, grey: np.ndarray, box: Box, needs_table: bool = False
) -> Sheet:
    """What the image reader makes of one box of the page."""
    page = _cropped(grey, box, 1)
    if np.ptp(page.grey) < 30:
        return blank
    marks = overview(page.grey)
    if not marks.written.any() or (needs_table and not marks.written_in_table.any()):
        return blank
    if marks.text_size() < _SMALL:
        larger = source.image(blank.number, zoom=2, grey=True)
        page = _cropped(larger, box, len(larger) / len(grey))
    page, marks = levelled(page)
    view, sureness = recognised_view(page, marks.text_size() or _SMALL, read)
    if not view or sureness < READABLE:
        return replace(blank, illegible=bool(view) and bool(marks.written_in_table.any()))
    return _sheet(blank, view, _parts(view, partial(recognised_table, read)))


def _cropped(grey: np.ndarray, box: Box, zoom: float) -> Page:
    left, top, right, bottom = (round(edge * zoom) for edge in box)
    return Page(
        grey[top:bottom, left:right], np.array([[1 / zoom, 0, box.left], [0, 1 / zoom, box.top], [0, 0, 1]])
    )
