"""A reply that ends before the first of a client's stop sequences."""

from __future__ import annotations

from collections.abc import Sequence

from gridsight.models.chat import TextListener


class StopReachedError(Exception):
    """Ends the generation of a model that knows nothing of stop sequences."""


def before(stops: Sequence[str], text: str) -> str:
    return text[: min((text.index(stop) for stop in stops if stop in text), default=None)]


class Stopping:
    """Passes a reply on piece by piece, but holds back what may be the start of a stop sequence."""

    def __init__(self, stops: Sequence[str], on_text: TextListener | None) -> None:
        self.pieces: list[str] = []
        self._stops, self._on_text, self._held = stops, on_text, ""

    def add(self, piece: str) -> None:
        self.pieces += filter(None, [piece])
        self._held += piece
        if any(stop in self._held for stop in self._stops):
            raise StopReachedError
        self._tell(max(0, len(self._held) + 1 - max(map(len, self._stops), default=1)))

    def finish(self) -> None:
        self._tell(len(before(self._stops, self._held)))

    def _tell(self, length: int) -> None:
        told, self._held = self._held[:length], self._held[length:]
        if told and self._on_text:
            self._on_text(told)
