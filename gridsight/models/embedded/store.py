"""Converted models in the cache. A folder there is complete and has answered a question, or is absent."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from gridsight.errors import GridsightError, ModelError
from gridsight.models import hub
from gridsight.models.cache import cache_folder, digest
from gridsight.models.chat import Message
from gridsight.models.embedded.architecture import Architecture
from gridsight.models.embedded.model import EmbeddedModel
from gridsight.models.embedded.template import ChatTemplate
from gridsight.models.failures import UnavailableError, one_line

# Raise this when the converter's output changes.
_FORMAT = 2
_SETTINGS = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
)
_QUESTION, _ANSWER = "What is the capital of France?", "paris"


def is_converted(name: str) -> bool:
    return _folder(name).is_dir()


def open_embedded(name: str) -> EmbeddedModel:
    """Load a model, after downloading and converting it if this is its first use."""
    folder = _folder(name)
    try:
        converted = None if folder.is_dir() else _install(name, folder)
        return converted or EmbeddedModel(name, folder, folder.name)
    except GridsightError:
        raise
    # tokenizers, safetensors and ONNX Runtime share no narrower class.
    except Exception as error:
        if folder.is_dir():
            remedy = f"Delete {folder.parent} to convert it again."
        else:
            remedy = f"Check that its files are complete, and that {cache_folder()} can hold its copy."
        raise ModelError(f"{name} cannot be loaded: {one_line(error)}. {remedy}") from error


def _folder(name: str) -> Path:
    """A local model's copy is named after its files' sizes and times, so a change converts it again."""
    stamps = []
    if source := hub.local_folder(name):
        name = str(source.resolve())
        files = [file for pattern in ("*.safetensors", *_SETTINGS) for file in sorted(source.glob(pattern))]
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    label = re.sub(r"[^\w.-]", "-", Path(name).name)[:64]
    return cache_folder() / "models" / f"{label}-{digest(name)}" / digest(name, _FORMAT, stamps)


def _install(name: str, folder: Path) -> EmbeddedModel | None:
    """None if another process got there first."""
    from filelock import FileLock

    from gridsight.models.embedded.convert import convert

    source = hub.fetch(name, hub.MODEL_FILES)
    ChatTemplate(source, name)  # Refuses a model that cannot chat, before the slow part.
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder.parent}.lock"):
        if folder.is_dir():
            return None
        # Whatever is here is a copy of older files, or was left by a process that was killed.
        shutil.rmtree(folder.parent)
        partial = folder.with_name("partial")
        partial.mkdir(parents=True)
        try:
            for setting in _SETTINGS:
                if (source / setting).exists():
                    shutil.copyfile(source / setting, partial / setting)
            convert(source, partial, Architecture.from_config(hub.read_json(source / "config.json")), name)
            model = EmbeddedModel(name, partial, folder.name)
            if not model.trained_method:  # Ours may rightly reply with a program.
                _examine(model)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return model


def _examine(model: EmbeddedModel) -> None:
    # A model that insists on thinking first needs the room; any other is done in a sentence.
    reply = model.chat([Message("user", _QUESTION)], max_tokens=512)
    if _ANSWER not in reply.text.lower():
        raise UnavailableError(
            f"Once converted, {model.name} failed the test question {_QUESTION!r}. "
            "Use another model, or serve this one and pass --base-url."
        )
