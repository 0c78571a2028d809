"""What planning needs to know of the model, without its weights."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridsight.errors import GridsightError, ModelError
from gridsight.models import TRAINED_METHOD_KEY, hub
from gridsight.models.failures import one_line
from gridsight.solve import Audience

if TYPE_CHECKING:
    from gridsight.models.pretrained.prompts import Prompter

#: Each kind of model that can be trained, and ms-swift's name for the layout of its towers.
FAMILIES = {
    "qwen2_5_vl": "qwen2_vl",
    "idefics3": "idefics3",
    "internvl": "llava_hf",
    "llama": "llama",
    "qwen2": "llama",
    "qwen3": "llama",
}
_WITHOUT_WEIGHTS = [pattern for pattern in hub.MODEL_FILES if not pattern.endswith(".safetensors")]


@dataclass(frozen=True)
class Student:
    config: Any
    prompter: Prompter
    weight_count: int

    @classmethod
    def open(cls, name: str) -> Student:
        import torch

        from gridsight.models.pretrained.checkpoint import load_config, load_processor, network_class
        from gridsight.models.pretrained.prompts import Prompter

        folder = hub.fetch(name, _WITHOUT_WEIGHTS)
        _refuse_untrainable(name, folder)
        try:
            config = load_config(folder)
            prompter = Prompter(name, load_processor(name, folder, config))
            with torch.device("meta"):
                return cls(config, prompter, network_class(config).from_config(config).num_parameters())
        except GridsightError:
            raise
        # transformers and tokenizers share no narrower class.
        except Exception as error:
            raise ModelError(f"{name} cannot be loaded: {one_line(error)}. Check its files.") from error

    @property
    def family(self) -> str:
        return self.config.model_type

    @property
    def text(self) -> Any:
        """The language model's config."""
        return self.config.get_text_config()

    @property
    def audience(self) -> Audience:
        return Audience(self.text.max_position_embeddings, self.prompter.sees_images)

    @property
    def trained_method(self) -> str | None:
        return getattr(self.config, TRAINED_METHOD_KEY, None)


def _refuse_untrainable(name: str, folder: Path) -> None:
    if (folder / "adapter_config.json").exists():
        raise ModelError(f"{name} is an adapter. Start from a merged model.")
    config = hub.read_json(folder / "config.json")
    if config.get("model_type") not in FAMILIES:
        raise ModelError(f"{name} cannot be trained. Use a model of one of the types {', '.join(FAMILIES)}.")
    # ms-swift would run the code that this points to.
    if "auto_map" in config:
        raise ModelError(f"{name} brings its own Python code. Use a version that transformers loads itself.")
    if "quantization_config" in config:
        raise ModelError(f"{name} is quantised, so adapters cannot be merged into it. Use the full weights.")
    if config.get("text_config", config).get("use_sliding_window"):
        raise ModelError(f"{name} has sliding-window attention, which training lacks. Use another model.")
