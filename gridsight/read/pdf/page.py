"""One page: the tables of its text layer, those in its pictures, and the text that is left."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gridsight.read.image.locate import levelled, overview, reading_order, shared
from gridsight.read.image.page import Page, tilt
from gridsight.read.image.reader import READABLE, UPRIGHT, legibility
from gridsight.read.image.recogniser import LineReader
from gridsight.read.pdf.addresses import beside_address
from gridsight.read.pdf.cells import written_table
from gridsight.read.pdf.cutting import pieces
from gridsight.read.pdf.finding import open_extents, ruled_extents
from gridsight.read.pdf.lookalikes import is_table
from gridsight.read.pdf.parts import Part, Sheet
from gridsight.read.pdf.prose import titled
from gridsight.read.pdf.scans import is_garbled, recognised_table, recognised_view
from gridsight.read.pdf.source import Drawn, Source
from gridsight.read.pdf.view import View, erased
from gridsight.read.pdf.words import Word, bounds, inside, usual_size
from gridsight.table import Box, Table

#: A scan may carry this many words of real text: a page number, a stamp.
_STAMP = 12
#: Pixels in which the text is smaller than this are drawn again, larger.
_SMALL = 15

TableReader = Callable[[View, Box], Table | None]


def read_page(source: Source, read: LineReader, number: int) -> Sheet:
    drawn = source.drawn(number)
    blank, whole = Sheet(number, len(drawn.grey), np.eye(3), [], []), Box(0, 0, *drawn.grey.shape[::-1])
    scanned = partial(_scanned, source, read, blank, drawn.grey)
    if not (view := _written_view(drawn)):
        return scanned(whole)
    parts = _parts(view, written_table)
    if any(is_garbled(view, inside(view.words, box)) for box in (bounds(view.words), *_extents(parts))):
        return scanned(whole)
    if not parts and len(view.words) <= _STAMP and view.rules.other.any():
        scan = scanned(whole)
        if scan.parts or scan.illegible or len(scan.phrases) > 2 * len(view.phrases):
            return scan
    others = list(_sideways(view.without(_extents(parts))))
    for box in drawn.pictures:
        is_read = any(shared(part.moved(view.page.to_original).extent, box) > 0.5 for part in parts)
        if not is_read and len(inside(drawn.words, box)) <= _STAMP:
            scan = scanned(box, needs_table=True)
            others += [(part, scan.to_image) for part in scan.parts if legibility([part.table]) > UPRIGHT]
    to_view = np.linalg.inv(view.page.to_original)
    return _sheet(blank, view, parts + [part.moved(to_view @ to_image) for part, to_image in others])


def _extents(parts: list[Part]) -> list[Box]:
    return [part.extent for part in parts]


def _sheet(sheet: Sheet, view: View, parts: list[Part]) -> Sheet:
    parts = [parts[index] for index in reading_order(_extents(parts))]
    phrases = view.without(_extents(parts)).phrases
    return Sheet(sheet.number, len(view.artwork), view.page.to_original, parts, phrases)


def _parts(view: View, read: TableReader) -> list[Part]:
    """Grids of rules are the surest sign of a table, so they go first."""
    parts: list[Part] = []
    for ruled in (True, False):
        taken = _extents(parts)
        view = view.without(taken)
        for extent in ruled_extents(view) if ruled else open_extents(view, taken):
            part = _part(view, read, extent)
            if part and not ruled and (rest := beside_address(part)):
                part = next((_part(view, read, piece) for piece in pieces(view, rest)), None)
            if part and is_table(view, part, ruled):
                parts.append(part)
    return parts


def _part(view: View, read: TableReader, extent: Box) -> Part | None:
    table = read(view, extent)
    return Part(table, extent, inside(view.phrases, extent)) if table else None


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
    size = usual_size(words)
    words = [word for word in words if word.size < 2 * size or not _is_watermark(word, words)]
    degrees = _upright_turn(words) + (tilt(drawn.grey) if scanned else 0)
    artwork = erased(drawn.grey, words) if scanned else drawn.artwork
    return View.turned(Page(drawn.grey), artwork, words, degrees, scanned)


def _is_watermark(large: Word, words: list[Word]) -> bool:
    under = [word for word in inside(words, bounds([large])) if word.size < large.size / 2]
    return 10 < large.angle % 90 < 80 or len(under) > 1


def _upright_turn(words: list[Word]) -> int:
    [(quarters, _)] = Counter(round(word.angle / 90) % 4 for word in words).most_common(1)
    return -90 * quarters % 360


def _sideways(rest: View) -> Iterator[tuple[Part, np.ndarray]]:
    """Tables that run another way than the page's text, each with the matrix that takes it to the image."""
    words = [word for word in rest.words if word.angle]
    if len(words) >= 6:
        view = View.turned(rest.page, rest.artwork, words, _upright_turn(words))
        parts = _parts(view, written_table)
        for part in titled(parts, view.without(_extents(parts)).phrases):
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
