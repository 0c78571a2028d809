"""Text on its way into and out of a model."""

from __future__ import annotations

import re
from collections.abc import Iterable

from gridsight.models.chat import TextListener

_THINK, _END_THINK = "<think>", "</think>"
_ZERO_WIDTH_SPACE = "\u200b"


class ControlTokens:
    """Keeps a cell that spells `<|im_end|>` or `<image>` from acting as that token."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self._pattern = re.compile("|".join(re.escape(token) for token in tokens) or "(?!)")

    def as_text(self, text: str) -> str:
        return self._pattern.sub(lambda found: found[0][0] + _ZERO_WIDTH_SPACE + found[0][1:], text)


class ReplyText:
    """Gathers a reply piece by piece, and passes on what follows the model's thinking."""

    def __init__(self, on_text: TextListener | None) -> None:
        self._on_text = on_text
        self._raw = ""
        self._told = 0

    def add(self, piece: str) -> None:
        self._raw += piece
        if self._on_text and not _THINK.startswith(self._raw.lstrip()):
            self._tell()

    def finish(self) -> str:
        self._tell()
        # Some chat templates open the thinking themselves, so that the reply only closes it.
        return self._after_thinking().split(f"\n{_END_THINK}\n", 1)[-1].lstrip()

    def _tell(self) -> None:
        text = self._after_thinking()
        if self._on_text and len(text) > self._told:
            self._on_text(text[self._told :])
            self._told = len(text)

    def _after_thinking(self) -> str:
        text = self._raw.lstrip()
        return text.partition(_END_THINK)[2].lstrip() if text.startswith(_THINK) else text
