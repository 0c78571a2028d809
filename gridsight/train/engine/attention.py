"""Attention over examples laid end to end, by PyTorch's own flash kernel, so flash-attn need not be built."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch.nn.attention.varlen import varlen_attn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_PACKED = "gridsight_packed"
# Qwen's vision tower hands over all its windows at once only if the name has "flash" in it.
_WINDOWS = "gridsight_flash_windows"


def use_packed_attention(config: Any) -> None:
    """Set after loading, since transformers would look for the flash-attn package."""
    config.get_text_config()._attn_implementation = _PACKED
    if config.model_type == "qwen2_5_vl":
        config.vision_config._attn_implementation = _WINDOWS


def attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    scaling: float | None = None,
    cu_seq_lens_q: torch.Tensor | None = None,
    max_length_q: int = 0,
    **rest: Any,
) -> tuple[torch.Tensor, None]:
    """Takes [batch, heads, tokens, size], and gives [batch, tokens, heads, size]."""
    if cu_seq_lens_q is None:
        return sdpa_attention_forward(module, query, key, value, attention_mask, scaling=scaling, **rest)
    # Under autocast, the rotation of queries and keys widens them.
    query, key = query.to(value.dtype), key.to(value.dtype)
    if query.is_cuda and value.dtype != torch.float32:
        return all_at_once(query, key, value, cu_seq_lens_q, max_length_q, module.is_causal, scaling), None
    return one_by_one(query, key, value, cu_seq_lens_q, module.is_causal, scaling), None


def all_at_once(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    bounds: torch.Tensor,
    longest: int,
    is_causal: bool,
    scale: float | None,
) -> torch.Tensor:
    flat, bounds = [part[0].transpose(0, 1) for part in (query, key, value)], bounds.int()
    window = (-1, 0) if is_causal else (-1, -1)
    # enable_gqa also keeps cuDNN out, which is slow on every shape that it has not met.
    return varlen_attn(
        *flat, bounds, bounds, longest, longest, scale=scale, window_size=window, enable_gqa=True
    )[None]


def one_by_one(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    bounds: torch.Tensor,
    is_causal: bool,
    scale: float | None,
) -> torch.Tensor:
    sizes = [end - start for start, end in pairwise(bounds.tolist())]
    parts = [part.split(sizes, dim=2) for part in (query, key, value)]
    attention = partial(scaled_dot_product_attention, is_causal=is_causal, scale=scale, enable_gqa=True)
    outputs = list(map(attention, *parts))
    return torch.cat(outputs, dim=2).transpose(1, 2)


def _mask(*, attention_mask: torch.Tensor | None = None, **rest: Any) -> torch.Tensor | None:
    """Only the padded batches of generation come with a mask, or need one."""
    return None if attention_mask is None else sdpa_mask(attention_mask=attention_mask, **rest)


AttentionInterface.register(_PACKED, attend)
AttentionInterface.register(_WINDOWS, attend)
AttentionMaskInterface.register(_PACKED, _mask)
