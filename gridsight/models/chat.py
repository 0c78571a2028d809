"""What every engine offers: messages in, one reply out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gridsight.errors import ModelError

if TYPE_CHECKING:
    from PIL.Image import Image

TextListener = Callable[[str], None]

# Training writes this key into the config.json beside the weights or the adapter.
TRAINED_METHOD_KEY = "gridsight_method"


@dataclass(frozen=True)
class Message:
    """One turn by "system", "user" or "assistant". Its images, opaque and upright, come before its text."""

    role: str
    text: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class Reply:
    """`logprob` sums the tokens that the model chose, as it rated them before any grammar applied.

    It is None where the engine does not report it. `finished` is False when the reply was cut off.
    """

    text: str
    logprob: float | None = None
    finished: bool = True
    prompt_tokens: int = 0
    reply_tokens: int = 0


@dataclass(frozen=True)
class Request:
    """The arguments of `Model.chat`, as an engine gets them."""

    messages: Sequence[Message]
    max_tokens: int
    temperature: float
    grammar: str | None
    fixed_messages: int
    on_text: TextListener | None


class Model(ABC):
    """A chat model, safe to share between threads."""

    name: str
    context_tokens: int
    sees_images: bool = False
    is_small: bool = False
    """The caller should hold this model by a grammar, and the engine can enforce one."""
    trained_method: str | None = None
    """The method that `gridsight train` taught this model."""

    def chat(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int = 1024,
        temperature: float = 0.0,
        grammar: str | None = None,
        fixed_messages: int = 0,
        on_text: TextListener | None = None,
    ) -> Reply:
        """Reply to the conversation. A prompt that does not fit is an error, never truncated.

        `grammar` is llguidance Lark text, which a model behind a URL ignores.
        `fixed_messages` counts the leading messages that are the same on every call; work on them may be
        kept on disk, so they must hold no user's data. `on_text` gets the reply piece by piece.
        """
        if not self.sees_images and any(message.images for message in messages):
            raise ModelError(f"{self.name} cannot see images. Name a model that can with --vision-model.")
        # Stray bytes in a command line or a file name arrive as surrogates, which no engine can encode.
        turns = [replace(turn, text=turn.text.encode(errors="replace").decode()) for turn in messages]
        return self._reply(Request(turns, max_tokens, temperature, grammar, fixed_messages, on_text))

    @abstractmethod
    def _reply(self, request: Request) -> Reply: ...
