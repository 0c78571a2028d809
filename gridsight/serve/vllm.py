"""vLLM as a child process: started, waited for, started again if it dies, and stopped at the end."""

from __future__ import annotations

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from gridsight.errors import InputError, ModelError, SetupError
from gridsight.models import TRAINED_METHOD_KEY, hub
from gridsight.models.choose import DEFAULT_VISION_MODEL
from gridsight.models.pretrained.images import MAX_IMAGE_TOKENS
from gridsight.solve import Models

_LORA_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)
_POLL_SECONDS = 0.2
_STOP_SECONDS = 30


@contextmanager
def hosting(models: Models, arguments: Sequence[str], tell: Callable[[str], None]) -> Iterator[Models]:
    """vLLM runs the vision model, or else the text model, and stands in for the other if none is named."""
    hosts_text = bool(models.model and not models.base_url and not _names_local_vision(models))
    if models.vision_base_url and not hosts_text:
        raise InputError("--vllm has no model to run, as --vision-base-url names a server. Leave one out.")
    name = (models.model if hosts_text else models.vision_model) or DEFAULT_VISION_MODEL
    program, checkpoint = _program(), _Checkpoint.named(name)
    if not hosts_text and not checkpoint.sees_images:
        raise ModelError(f"{name} cannot see images. Pass it as --model instead.")
    port, key = _free_port(), secrets.token_urlsafe()
    url, roles = f"http://127.0.0.1:{port}/v1", []
    if hosts_text or not (models.model or models.base_url):
        models, os.environ["GRIDSIGHT_API_KEY"] = replace(models, model=name, base_url=url), key
        roles.append(False)
    if checkpoint.sees_images and not models.vision_base_url:
        models = replace(models, vision_model=name, vision_base_url=url)
        os.environ["GRIDSIGHT_VISION_API_KEY"] = key
        roles.append(True)
    command = [
        program,
        "serve",
        *checkpoint.arguments(),
        *arguments,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    tell(f"Starting vLLM with {name}. This can take minutes.")
    with closing(_Supervisor(command, port, key, tell)) as supervisor:
        supervisor.start()
        for has_images in roles:
            models.open(has_images).trained_method = checkpoint.trained_method
        yield models


def _names_local_vision(models: Models) -> bool:
    return bool(models.vision_model and not models.vision_base_url)


def _program() -> str:
    places = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    if program := shutil.which("vllm") or shutil.which("vllm", path=places):
        return program
    raise SetupError("This needs vLLM. Run: pip install 'gridsight[gpu]'")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass(frozen=True)
class _Checkpoint:
    name: str
    #: The whole model, or the one under the adapter, and its configuration.
    base: str
    config: dict[str, Any]
    adapter: dict[str, Any]
    trained_method: str | None

    @classmethod
    def named(cls, name: str) -> _Checkpoint:
        folder = hub.fetch(name, ["*.json"])
        own, adapter = hub.read_json(folder / "config.json"), hub.read_json(folder / "adapter_config.json")
        base = adapter.get("base_model_name_or_path") or name
        if not (config := hub.read_json(hub.fetch(base, ["*.json"]) / "config.json")):
            raise ModelError(f"{base} has no config.json. Name a model saved in the transformers format.")
        return cls(name, base, config, adapter, own.get(TRAINED_METHOD_KEY) or config.get(TRAINED_METHOD_KEY))

    @property
    def sees_images(self) -> bool:
        return "vision_config" in self.config

    def arguments(self) -> list[str]:
        served = f"{self.name}-base" if self.adapter else self.name
        arguments = [str(hub.local_folder(self.base) or self.base), "--served-model-name", served]
        # The model's own sampling settings, such as a penalty on repeats, would spoil copied cells.
        arguments += [
            "--max-model-len",
            "auto",
            "--generation-config",
            "vllm",
            "--load-format",
            "safetensors",
        ]
        # As when a model is trained or run here. A template without this switch ignores it.
        arguments += ["--default-chat-template-kwargs", json.dumps({"enable_thinking": False})]
        if self.sees_images and (limit := self._image_limit()):
            arguments += ["--mm-processor-kwargs", json.dumps(limit)]
        if self.adapter:
            rank = max([self.adapter.get("r", 8), *(self.adapter.get("rank_pattern") or {}).values()])
            room = next((allowed for allowed in _LORA_RANKS if allowed >= rank), rank)
            module = {"name": self.name, "path": str(hub.fetch(self.name, hub.MODEL_FILES).absolute())}
            arguments += ["--lora-modules", json.dumps(module), "--enable-lora", "--max-lora-rank", str(room)]
        return arguments

    def _image_limit(self) -> dict[str, int]:
        family, vision = self.config.get("model_type", ""), self.config["vision_config"]
        if family.startswith("qwen"):
            side = vision.get("patch_size", 14) * vision.get("spatial_merge_size", 2)
            return {"max_pixels": MAX_IMAGE_TOKENS * side**2}
        if family == "internvl":
            # An overview is added to these tiles.
            return {"max_patches": max(1, MAX_IMAGE_TOKENS // self.config.get("image_seq_length", 256) - 1)}
        return {}


class _Supervisor:
    def __init__(self, command: list[str], port: int, key: str, tell: Callable[[str], None]) -> None:
        self._command, self._port, self._tell = command, port, tell
        others = {name: value for name, value in os.environ.items() if not name.startswith("GRIDSIGHT_")}
        self._environment = others | {"VLLM_API_KEY": key, "VLLM_NO_USAGE_STATS": "1"}
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running, name="vllm", daemon=True)
        self._process = self._spawn()

    def start(self) -> None:
        """Return when vLLM is healthy. There is no time limit, as it may be downloading the model."""
        while not self._is_healthy():
            with suppress(subprocess.TimeoutExpired):
                status = self._process.wait(_POLL_SECONDS)
                raise ModelError(
                    f"vLLM ended with status {status} before it was ready. See its output above."
                )
        self._keeper.start()

    def close(self) -> None:
        self._closing.set()
        if self._keeper.is_alive():
            self._keeper.join()
        self._stop()

    def _spawn(self) -> subprocess.Popen[bytes]:
        # In a session of its own, so that Ctrl-C lets the gateway finish its requests first.
        return subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            env=self._environment,
            start_new_session=True,
        )

    def _is_healthy(self) -> bool:
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=5)) as connection:
            try:
                connection.request("GET", "/health")
                return connection.getresponse().status == 200
            except (OSError, HTTPException):
                return False

    def _keep_running(self) -> None:
        while not self._closing.wait(1):
            if self._process.poll() is not None:
                self._tell(f"vLLM ended with status {self._process.returncode}. Starting it again.")
                self._stop()
                self._process = self._spawn()

    def _stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        # Its workers hold the GPU's memory, and can outlive it.
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
