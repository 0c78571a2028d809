"""How vLLM, on the training cards, comes to write GRPO's replies with the weights being trained."""

from __future__ import annotations

from typing import Any

from gridsight.models.pretrained.images import MAX_IMAGE_TOKENS
from gridsight.train.hardware import VLLM_SHARE
from gridsight.train.job import Job


def vllm_settings(job: Job, family: str) -> dict[str, Any]:
    # Unless told otherwise, vLLM sets memory aside for a video, or for an image of 16,384 tokens.
    images = {"mm_processor_kwargs": {"max_pixels": MAX_IMAGE_TOKENS * 28 * 28}}
    return {
        "use_vllm": True,
        "vllm_mode": "colocate",
        "vllm_gpu_memory_utilization": VLLM_SHARE,
        "vllm_max_model_len": job.stage.max_length,
        "vllm_limit_mm_per_prompt": {"image": 1, "video": 0},
        "vllm_engine_kwargs": images if family == "qwen2_5_vl" else None,
        # Merged into bfloat16 weights, most of so small an update would be rounded away.
        "vllm_enable_lora": job.recipe.tuning != "full" and not job.fit.wide_weights,
        "sleep_level": 1,
        "offload_model": job.fit.offload,
        "offload_optimizer": job.fit.offload,
    }


def vllm_rank(rank: int) -> int:
    """vLLM makes room for adapters in a few sizes only."""
    return max(8, 1 << (rank - 1).bit_length())


def send_only_the_adapter(trainer: Any) -> None:
    """ms-swift would still merge and unmerge it each step, whose rounding adds up in frozen weights."""
    trainer.model.merge_adapter = trainer.model.unmerge_adapter = lambda: None
    # vLLM loaded those from the same files.
    trainer.base_sync_done = True
