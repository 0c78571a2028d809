"""Chat with a converted model."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tokenizers.decoders import DecodeStream

from gridsight.models.chat import TRAINED_METHOD_KEY, Message, Model, Reply, Request
from gridsight.models.embedded import prefixes
from gridsight.models.embedded.architecture import Architecture
from gridsight.models.embedded.decoder import Decoder, shared_length
from gridsight.models.embedded.grammar import Grammar
from gridsight.models.embedded.vocabulary import Vocabulary
from gridsight.models.failures import room_for_reply
from gridsight.models.hub import read_json
from gridsight.models.text import ReplyText

_SMALL_WEIGHT_COUNT = 5e9


class EmbeddedModel(Model):
    def __init__(self, name: str, folder: Path, key: str) -> None:
        """`key` tells these weights from all others."""
        config = read_json(folder / "config.json")
        shape = Architecture.from_config(config)
        self.name = name
        self.context_tokens = shape.context_tokens
        self.is_small = shape.weight_count <= _SMALL_WEIGHT_COUNT
        self.trained_method = config.get(TRAINED_METHOD_KEY)
        self._key = key
        self._vocabulary = Vocabulary(folder, name)
        self._decoder = Decoder(folder, shape)
        self._random = np.random.default_rng()
        self._lock = threading.Lock()

    def _reply(self, request: Request) -> Reply:
        vocabulary = self._vocabulary
        prompt = vocabulary.prompt(request.messages)
        limit = min(request.max_tokens, room_for_reply(self.name, len(prompt), self.context_tokens))
        grammar = Grammar(request.grammar, vocabulary.for_grammars) if request.grammar else None
        text, pieces = ReplyText(request.on_text), DecodeStream(skip_special_tokens=True)
        count, logprob, finished = 0, 0.0, True
        with self._lock:
            if request.fixed_messages:
                self._prepare(request.messages[: request.fixed_messages], prompt)
            for token, token_logprob in self._tokens_after(prompt, grammar, request.temperature):
                if token not in vocabulary.stop_tokens:
                    if count == limit:
                        finished = False
                        break
                    count += 1
                    text.add(pieces.step(vocabulary.tokenizer, token) or "")
                logprob += token_logprob
        return Reply(text.finish(), logprob, finished, len(prompt), count)

    def _prepare(self, fixed: Sequence[Message], prompt: list[int]) -> None:
        # A template may write a turn differently when it is the last, so an empty one follows.
        start = self._vocabulary.prompt([*fixed, Message("user", "")])
        prefixes.prepare(self._decoder, self._key, start[: shared_length(start, prompt)])

    def _tokens_after(
        self, prompt: list[int], grammar: Grammar | None, temperature: float
    ) -> Iterator[tuple[int, float]]:
        """Forced tokens need no logits: they wait, and run in one batch before the next choice."""
        tokens = list(prompt)
        while not (grammar and grammar.is_complete):
            allowed = grammar.allowed() if grammar else None
            if allowed is not None and len(allowed) == 1:
                token, logprob = int(allowed[0]), 0.0
            else:
                token, logprob = self._choose(tokens, allowed, temperature)
            yield token, logprob
            if token in self._vocabulary.stop_tokens:
                return
            tokens.append(token)
            if grammar:
                grammar.take(token)

    def _choose(self, tokens: list[int], allowed: np.ndarray | None, temperature: float) -> tuple[int, float]:
        logits = self._decoder.logits_after(tokens)
        logits -= logits.max()
        scores = logits if allowed is None else logits[allowed]
        if temperature > 0:
            # The best score after Gumbel noise is an exact sample.
            scores = scores + temperature * self._random.gumbel(size=len(scores))
        token = int(scores.argmax() if allowed is None else allowed[scores.argmax()])
        return token, float(logits[token] - np.log(np.exp(logits).sum()))
