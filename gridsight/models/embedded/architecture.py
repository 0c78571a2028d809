"""The shape of a decoder, read from its config.json."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A key-value cache costs 0.3 to 0.4 MB a token, and a CPU takes minutes to fill one this long.
MAX_CONTEXT_TOKENS = 16_384


def is_supported(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in ("llama", "qwen2", "qwen3")
        and config.keys() >= {"hidden_size", "num_attention_heads", "max_position_embeddings"}
        and config.get("hidden_act", "silu") == "silu"
        and not config.get("quantization_config")
        and not config.get("use_sliding_window")
        and _rope(config)["rope_type"] in ("default", "linear", "llama3")
        # The attention operator rotates 16 channels at a time.
        and _head_size(config) % 16 == 0
    )


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    mlp_width: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    context_tokens: int
    norm_epsilon: float
    tied_embeddings: bool
    rope: dict[str, Any]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Architecture:
        return cls(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            mlp_width=config["intermediate_size"],
            heads=config["num_attention_heads"],
            kv_heads=config.get("num_key_value_heads") or config["num_attention_heads"],
            head_size=_head_size(config),
            vocabulary=config["vocab_size"],
            context_tokens=min(config["max_position_embeddings"], MAX_CONTEXT_TOKENS),
            norm_epsilon=config.get("rms_norm_eps", 1e-6),
            tied_embeddings=config.get("tie_word_embeddings", False),
            rope=_rope(config),
        )

    @property
    def weight_count(self) -> int:
        attention = 2 * (self.heads + self.kv_heads) * self.head_size
        embeddings = self.vocabulary * (1 if self.tied_embeddings else 2)
        return self.width * (self.layers * (attention + 3 * self.mlp_width) + embeddings)

    def rotary_angles(self) -> NDArray[np.float64]:
        """The turn of each pair of channels at each position."""
        rope = self.rope
        frequencies = rope["rope_theta"] ** -(np.arange(0, self.head_size, 2) / self.head_size)
        if rope["rope_type"] == "linear":
            frequencies /= rope["factor"]
        elif rope["rope_type"] == "llama3":
            # Slow channels are stretched, fast ones are kept, and those between are blended.
            turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
            between = [rope["low_freq_factor"], rope["high_freq_factor"]]
            frequencies *= np.interp(turns, between, [1 / rope["factor"], 1])
        return np.outer(np.arange(self.context_tokens), frequencies)


def _head_size(config: dict[str, Any]) -> int:
    return config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    """transformers 5 writes `rope_parameters`; earlier versions, `rope_theta` and `rope_scaling`."""
    given = config.get("rope_scaling") or config.get("rope_parameters") or {}
    return {"rope_theta": config.get("rope_theta", 1e4), "rope_type": given.get("type", "default"), **given}
