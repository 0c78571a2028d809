"""A run that looks healthy but teaches nothing must fail."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gridsight.errors import GridsightError

Step = Mapping[str, Any]

_MOST_FIRST_KL = 0.01
_STEPS_WITHOUT_VARIETY = 20


class TrainingError(GridsightError):
    """Training ran, but its result cannot be trusted."""


def check_steps(stage: str, steps: Sequence[Step], total: int) -> None:
    """Called after every step, with all the steps so far."""
    last = steps[-1]
    if not all(math.isfinite(last.get(name, 0)) for name in ("loss", "grad_norm")):
        raise TrainingError(
            f"The loss or gradient of {stage} is not a number at step {len(steps)}. "
            f"Lower {stage}.learning_rate, or set precision=float32."
        )
    if (kl := steps[0].get("kl", 0)) > _MOST_FIRST_KL:
        raise TrainingError(
            f"{stage} starts at a KL of {kl:.3f}, not 0, so its reference is not the model that it starts "
            "from. Check that ms-swift and PEFT are the versions that gridsight asks for."
        )
    if len(steps) < min(total, _STEPS_WITHOUT_VARIETY):
        return
    if all(step.get("frac_reward_zero_std") == 1 for step in steps):
        raise TrainingError(
            f"No group's rewards varied in {len(steps)} steps of {stage} (the last mean is "
            f"{last['reward']:.2f} of 2), so there is nothing to learn from. Raise {stage}.temperature, or "
            "use questions that the model gets right only sometimes."
        )
    if not any(step.get("grad_norm", 1) for step in steps):
        raise TrainingError(
            f"No gradient reached the weights in {stage}. Check that its replies are not empty."
        )


def check_trainable(names: Sequence[str], frozen_parts: Sequence[str]) -> None:
    if not names:
        raise TrainingError("No weight is trainable. Use a model with the usual projections, such as q_proj.")
    if seeing := [name for name in names if any(f"{part}." in name for part in frozen_parts)]:
        raise TrainingError(f"{seeing[0]} would be trained, but vision must stay frozen. Use another model.")


def check_moved(stage: str, trained: Path, start: Path | None) -> None:
    """Each adapter matrix B must have left its start, zero if fresh. Of a whole model, any weight must."""
    import torch
    from safetensors import safe_open

    def weights(folder: Path) -> Iterator[tuple[str, Any]]:
        for path in folder.glob("*.safetensors"):
            file = safe_open(path, "pt")
            yield from ((name, file) for name in file.keys())  # noqa: SIM118

    before, after = dict(weights(start)) if start else {}, dict(weights(trained))

    def is_still(name: str) -> bool:
        now = after[name].get_tensor(name)
        return (
            torch.equal(now, before[name].get_tensor(name).to(now.dtype)) if name in before else not now.any()
        )

    adapters = [name for name in after if ".lora_B." in name]
    if any(map(is_still, adapters)) if adapters else all(map(is_still, after)):
        raise TrainingError(
            f"{stage} left {'adapters' if adapters else 'the weights'} unchanged. "
            f"Raise {stage}.learning_rate or {stage}.epochs."
        )
