"""Models run by transformers: vision models, adapters, and whatever the converter does not know."""

from __future__ import annotations

from importlib.util import find_spec

from gridsight.errors import GridsightError, ModelError, SetupError
from gridsight.models.chat import Model
from gridsight.models.failures import one_line

_VISION_EXTRA = ("torch", "torchvision", "transformers", "accelerate", "peft", "qwen_vl_utils")


def open_pretrained(name: str) -> Model:
    if not all(map(find_spec, _VISION_EXTRA)):
        raise SetupError(f"{name} runs on transformers and torch. Run: pip install 'gridsight[vision]'")
    from gridsight.models.pretrained.checkpoint import load_checkpoint
    from gridsight.models.pretrained.model import PretrainedModel

    try:
        return PretrainedModel(name, load_checkpoint(name))
    except GridsightError:
        raise
    # transformers, peft and safetensors share no narrower class.
    except Exception as error:
        raise ModelError(
            f"{name} cannot be loaded: {one_line(error)}. Check that it is complete and in safetensors."
        ) from error
