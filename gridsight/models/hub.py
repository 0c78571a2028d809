"""Model files, from the Hugging Face hub or a folder."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridsight.errors import ModelError
from gridsight.models.cache import cache_folder, digest, writing
from gridsight.models.failures import UnavailableError, one_line

# Read once, when huggingface_hub loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# Pickled weights can run code when loaded, so only safetensors are fetched.
MODEL_FILES = ("*.json", "*.jinja", "*.txt", "*.model", "model*.safetensors", "adapter_model.safetensors")
_REFUSALS = (401, 403, 404)


def local_folder(name: str | Path) -> Path | None:
    folder = Path(name).expanduser()
    return folder if folder.is_dir() else None


def fetch(name: str | Path, patterns: Sequence[str], kind: str = "model") -> Path:
    """The folder itself, or a hub repository's matching files. Only the first call uses the network."""
    if folder := local_folder(name):
        return folder
    receipt = cache_folder() / "downloads" / f"{digest(str(name), sorted(patterns))}.json"
    earlier = read_json(receipt)
    if earlier and all(Path(earlier["folder"], file).exists() for file in earlier["files"]):
        return Path(earlier["folder"])
    folder = _download(str(name), patterns, kind)
    files = [str(file.relative_to(folder)) for pattern in patterns for file in folder.glob(pattern)]
    if files:
        with suppress(OSError), writing(receipt) as file:
            file.write(json.dumps({"folder": str(folder), "files": files}).encode())
    return folder


def read_json(path: Path) -> dict[str, Any]:
    """A model's settings file; empty if there is none."""
    if not path.exists():
        return {}
    try:
        return {**json.loads(path.read_bytes())}
    except (OSError, TypeError, ValueError) as error:
        raise ModelError(f"{path} cannot be read: {one_line(error)}. Replace the file.") from error


def _download(name: str, patterns: Sequence[str], kind: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    try:
        return Path(snapshot_download(name, repo_type=kind, allow_patterns=list(patterns)))
    except HFValidationError as error:
        raise UnavailableError(
            f"{name} is neither a folder nor a hub name like owner/model. Check the model's name."
        ) from error
    # The hub client lets through the errors of whichever HTTP and transfer libraries it is built on.
    except Exception as error:
        cause = error.__cause__ or error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status in _REFUSALS:
            raise UnavailableError(
                f"{name} is not a folder, and the hub refuses it (HTTP {status}). "
                "Check the name, and set HF_TOKEN if the model is private or gated."
            ) from error
        raise ModelError(
            f"{name} could not be downloaded: {one_line(cause)}. "
            "Check the connection and free disk space, or name a folder that holds the model."
        ) from error
