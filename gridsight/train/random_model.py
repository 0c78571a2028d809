"""Qwen2.5-VL with random weights, built by the real classes and with no download."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import AddedToken, pre_tokenizers

TINY_TEXT = {
    "hidden_size": 64,
    "intermediate_size": 160,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
TINY_VISION = {
    "depth": 2,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_heads": 2,
    "fullatt_block_indexes": [1],
}
_SPECIAL_TOKENS = [
    f"<|{name}|>"
    for name in (
        *("endoftext", "im_start", "im_end", "object_ref_start", "object_ref_end", "box_start", "box_end"),
        *("quad_start", "quad_end", "vision_start", "vision_end", "vision_pad", "image_pad", "video_pad"),
    )
]
_CHAT_TEMPLATE = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n"
    "{% if turn.content is string %}{{ turn.content }}{% else %}{% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}"
    "{% endfor %}{% endif %}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def byte_tokenizer(first_special_token: int = 256) -> Any:
    """One token for each byte, filler up to `first_special_token`, then Qwen's special tokens."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    filler = [f"t{number}" for number in range(len(letters), first_special_token)]
    vocabulary = {token: number for number, token in enumerate(letters + filler + _SPECIAL_TOKENS)}
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocabulary, merges=[], eos_token="<|im_end|>")
    tokenizer.add_tokens([AddedToken(token, special=True) for token in _SPECIAL_TOKENS], True)
    tokenizer.chat_template = _CHAT_TEMPLATE
    return tokenizer


def token_ids(tokenizer: Any) -> dict[str, int]:
    padding = tokenizer.pad_token_id
    return {"bos_token_id": padding, "pad_token_id": padding, "eos_token_id": tokenizer.eos_token_id}


def save_qwen_vl(
    folder: Path,
    text: Mapping[str, Any] = TINY_TEXT,
    vision: Mapping[str, Any] = TINY_VISION,
    *,
    first_special_token: int = 256,
    **settings: Any,
) -> Path:
    """The same weights every time, with their processor."""
    tokenizer = byte_tokenizer(first_special_token)
    token_id = tokenizer.convert_tokens_to_ids
    eighth = text["hidden_size"] // text["num_attention_heads"] // 16
    rope = {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [2 * eighth, 3 * eighth, 3 * eighth]}
    config = transformers.Qwen2_5_VLConfig(
        text_config={"vocab_size": len(tokenizer), "rope_parameters": rope, **token_ids(tokenizer), **text},
        vision_config={"out_hidden_size": text["hidden_size"], **vision},
        image_token_id=token_id("<|image_pad|>"),
        video_token_id=token_id("<|video_pad|>"),
        vision_start_token_id=token_id("<|vision_start|>"),
        vision_end_token_id=token_id("<|vision_end|>"),
        **settings,
    )
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    transformers.Qwen2_5_VLProcessor(
        image_processor=transformers.Qwen2VLImageProcessor(min_pixels=56 * 56, max_pixels=16_384 * 28 * 28),
        tokenizer=tokenizer,
        video_processor=transformers.Qwen2VLVideoProcessor(),
        chat_template=_CHAT_TEMPLATE,
    ).save_pretrained(folder)
    return folder


def save_trainable_tiny(folder: Path) -> Path:
    """With the usual small weights, a frozen output layer would keep every token improbable."""
    return save_qwen_vl(folder, TINY_TEXT | {"initializer_range": 0.2})
