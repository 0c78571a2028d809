"""Which tokens may come next under a grammar."""

from __future__ import annotations

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from gridsight.errors import ModelError
from gridsight.models.failures import one_line


class Grammar:
    def __init__(self, lark: str, tokenizer: LLTokenizer) -> None:
        self._matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_lark(lark), log_level=0)
        self._check()

    def allowed(self) -> NDArray[np.intp]:
        """Only one token where the text is forced, and only a stop token once it is complete."""
        if forced := self._matcher.compute_ff_tokens():
            return np.array(forced[:1])
        allowed = np.flatnonzero(np.frombuffer(self._matcher.compute_logit_bias(), np.uint8))
        self._check()
        return allowed

    @property
    def is_complete(self) -> bool:
        return self._matcher.is_stopped()

    def take(self, token: int) -> None:
        self._matcher.consume_token(token)
        self._check()

    def _check(self) -> None:
        # The matcher never raises: it keeps the error, and from then on allows only a stop token.
        if self._matcher.is_error():
            raise ModelError(
                f"The reply's grammar cannot be followed: {one_line(self._matcher.get_error())}."
            )
