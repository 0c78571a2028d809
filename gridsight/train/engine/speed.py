"""Changes to a loaded model that save time and leave its outputs as they were."""

from __future__ import annotations

import hashlib
from types import MethodType
from typing import Any

import torch
from peft.tuners.lora import Linear as LoraLinear
from torch.nn.functional import pad
from transformers.modeling_outputs import BaseModelOutputWithPooling

from gridsight.train.engine.attention import use_packed_attention
from gridsight.train.job import Job

_FAST_WIDTH = 64
_MOST_TILES = 4096


def speed_up(network: Any, job: Job) -> None:
    """`network` is the transformers model, with any adapters already in it."""
    use_packed_attention(network.config)
    torch.backends.cuda.enable_cudnn_sdp(False)
    family = network.config.model_type
    # These use weights directly, which ZeRO-3 has scattered and GRPO switches off or hands to vLLM.
    if job.name != "grpo" and job.recipe.tuning != "full" and job.fit.deepspeed != "zero3":
        fuse_adapters(network)
        if family == "qwen2_5_vl":
            widen_vision_layers(network.model.visual)
    if family == "idefics3" and not job.fit.on_gpu:
        remember_tiles(network.model)
    if job.recipe.compile:
        for layer in network.get_decoder().layers:
            layer.compile(dynamic=True)


def fuse_adapters(network: Any) -> None:
    """PEFT widens each input to 32 bits, then writes, scales and adds a whole second output."""

    def forward(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
        flat = inputs.flatten(0, -2)
        outputs = layer.base_layer(flat)
        down, up = (part["default"].weight.to(outputs.dtype).T for part in (layer.lora_A, layer.lora_B))
        outputs.addmm_(flat.to(outputs.dtype) @ down, up, alpha=layer.scaling["default"])
        return outputs.unflatten(0, inputs.shape[:-1])

    for layer in network.modules():
        if isinstance(layer, LoraLinear):
            layer.forward = MethodType(forward, layer)


def widen_vision_layers(tower: Any) -> None:
    """Qwen's width of 3,420 misses the card's fast kernels. Zeros bring it to 3,456."""
    for block in tower.blocks:
        mlp = block.mlp
        extra = -len(mlp.up_proj.weight) % _FAST_WIDTH
        for layer in (mlp.gate_proj, mlp.up_proj):
            layer.weight.data, layer.bias.data = (
                pad(layer.weight, (0, 0, 0, extra)),
                pad(layer.bias, (0, extra)),
            )
        mlp.down_proj.weight.data = pad(mlp.down_proj.weight, (0, extra))


def remember_tiles(model: Any) -> None:
    """On the CPU SmolVLM's frozen tower is most of the work, and GRPO shows it each image 16 times a step."""
    look = model.get_image_features
    seen: dict[bytes, torch.Tensor] = {}

    def features(tile: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        key = hashlib.sha256(tile.float().numpy().tobytes() + mask.numpy().tobytes()).digest()
        if key in seen:
            return seen[key]
        with torch.no_grad():
            found = look(tile[None], mask[None], return_dict=True).pooler_output
        return seen.setdefault(key, found) if len(seen) < _MOST_TILES else found

    def recall(pixel_values: torch.Tensor, pixel_attention_mask: torch.Tensor, **_: Any) -> Any:
        return BaseModelOutputWithPooling(
            pooler_output=torch.cat([*map(features, pixel_values, pixel_attention_mask)])
        )

    model.get_image_features = recall
