"""A model's tokenizer and chat template, without transformers."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from llguidance import LLTokenizer
from tokenizers import Tokenizer

from gridsight.errors import ModelError
from gridsight.models.chat import Message
from gridsight.models.failures import one_line
from gridsight.models.hub import read_json
from gridsight.models.text import ControlTokens


class Vocabulary:
    def __init__(self, folder: Path, name: str) -> None:
        self._name = name
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        added = self.tokenizer.get_added_tokens_decoder().values()
        self._controls = ControlTokens(token.content for token in added if token.special)

        settings = read_json(folder / "tokenizer_config.json")
        named = {
            key: token["content"] if isinstance(token, dict) else token
            for key in ("bos_token", "eos_token", "unk_token", "pad_token")
            if (token := settings.get(key))
        }
        config = read_json(folder / "config.json")
        self._size = config["vocab_size"]
        stops = [self.tokenizer.token_to_id(named.get("eos_token", ""))]
        for source in (config, read_json(folder / "generation_config.json")):
            listed = source.get("eos_token_id")
            stops += listed if isinstance(listed, list) else [listed]
        self.stop_tokens = [token for token in dict.fromkeys(stops) if token is not None]

        template_file = folder / "chat_template.jinja"
        template = (
            template_file.read_text("utf-8") if template_file.exists() else settings.get("chat_template")
        )
        if isinstance(template, list):
            template = {entry["name"]: entry["template"] for entry in template}.get("default")
        if not template:
            raise ModelError(f"{name} has no chat template. Use an instruction-tuned model.")
        # The settings and names that transformers gives to templates.
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        functions = {"raise_exception": _refuse, "strftime_now": time.strftime}
        self._template = environment.from_string(template, {**named, **functions, "tools": None})

    @cached_property
    def for_grammars(self) -> LLTokenizer:
        return LLTokenizer(self.tokenizer.to_str(), n_vocab=self._size, eos_token=self.stop_tokens)

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        turns = [{"role": turn.role, "content": self._controls.as_text(turn.text)} for turn in messages]
        try:
            text = self._template.render(messages=turns, add_generation_prompt=True, enable_thinking=False)
        except TemplateError as error:
            raise ModelError(
                f"The chat template of {self._name} refuses this conversation: {one_line(error)}. "
                "Use another model."
            ) from error
        return self.tokenizer.encode(text, add_special_tokens=False).ids


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
