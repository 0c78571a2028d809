"""Chat with a model that transformers has loaded."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from jinja2 import TemplateError

from gridsight.errors import ModelError
from gridsight.models.chat import Message, Model, Reply, Request
from gridsight.models.failures import one_line
from gridsight.models.generation import SMALL_WEIGHT_COUNT, Generation
from gridsight.models.pretrained.checkpoint import Checkpoint
from gridsight.models.pretrained.images import image_arguments
from gridsight.models.vocabulary import Vocabulary


class PretrainedModel(Model):
    def __init__(self, name: str, checkpoint: Checkpoint) -> None:
        self._network = network = checkpoint.network
        self._processor = checkpoint.processor
        self.name = name
        self.sees_images = checkpoint.sees_images
        self.trained_method = checkpoint.trained_method
        self.is_small = network.num_parameters() <= SMALL_WEIGHT_COUNT
        self.context_tokens = network.config.get_text_config().max_position_embeddings
        tokenizer = self._processor.tokenizer if self.sees_images else self._processor
        stops = [tokenizer.eos_token_id, network.generation_config.eos_token_id]
        self._vocabulary = Vocabulary(tokenizer.backend_tokenizer, stops)
        # A checkpoint's own sampling and repetition penalty would bend the numbers that a reply copies.
        network.generation_config = transformers.GenerationConfig()
        self._lock = threading.Lock()

    def _reply(self, request: Request) -> Reply:
        with self._lock:
            inputs = self._inputs(request.messages)
            generation = Generation(self, self._vocabulary, request, inputs["input_ids"].shape[1])

            def impose_choice(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
                token = generation.next_token(lambda: scores[0].float().cpu().numpy())
                imposed = torch.full_like(scores, -torch.inf)
                imposed[0, token] = 0
                return imposed

            def is_over(tokens: torch.Tensor, _: object, **__: object) -> torch.Tensor:
                return torch.tensor([generation.is_over], device=tokens.device)

            try:
                self._network.generate(
                    **inputs.to(self._network.device),
                    max_new_tokens=generation.limit,
                    logits_processor=[impose_choice],
                    stopping_criteria=[is_over],
                )
            except torch.OutOfMemoryError as error:
                raise ModelError(
                    f"{self.name} ran out of memory. Use less input or a smaller model."
                ) from error
        return generation.reply()

    def _inputs(self, messages: Sequence[Message]) -> Any:
        turns = [{"role": message.role, "content": self._content(message)} for message in messages]
        images = [image for message in messages for image in message.images]
        # Processors warn about a setting that their template does not use.
        direct = {"enable_thinking": False} if "enable_thinking" in self._processor.chat_template else {}
        try:
            text = self._processor.apply_chat_template(
                turns, add_generation_prompt=True, tokenize=False, **direct
            )
            arguments = image_arguments(self._processor, images)
            return self._processor(text=[text], add_special_tokens=False, return_tensors="pt", **arguments)
        except (TemplateError, ValueError) as error:
            raise ModelError(
                f"{self.name} cannot take this input: {one_line(error)}. Use another model."
            ) from error

    def _content(self, message: Message) -> str | list[dict[str, str]]:
        text = self._vocabulary.as_text(message.text)
        if not self.sees_images:
            return text
        return [*({"type": "image"} for _ in message.images), {"type": "text", "text": text}]
