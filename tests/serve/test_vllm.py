import json
import os
import signal
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
from serving import EXAMPLES, GRIDSIGHT, Serving, wait_until

CAFES = ("cafes.png", (EXAMPLES / "cafes.png").read_bytes())
QWEN = {"model_type": "qwen2_5_vl", "vision_config": {"patch_size": 14, "spatial_merge_size": 2}}


@pytest.fixture
def stand_in(tmp_path):
    """The environment in which `vllm` is the stand-in. `base` and `adapter` are checkpoints in `tmp_path`."""
    program = tmp_path / "vllm"
    program.write_text(f"#!{sys.executable}\n{Path(__file__).with_name('vllm_stand_in.py').read_text()}")
    program.chmod(0o755)
    files = {
        "base/config.json": QWEN,
        "adapter/config.json": {"gridsight_method": "vision"},
        "adapter/adapter_config.json": {"base_model_name_or_path": str(tmp_path / "base"), "r": 24},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    return {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "STAND_IN_NOTES": str(tmp_path / "notes")}


def starts(folder):
    return [json.loads(line) for line in (folder / "notes").read_text().splitlines()]


def test_vllm_serves_an_adapter_is_started_again_if_killed_and_is_stopped_at_the_end(stand_in, tmp_path):
    options = ["--vllm", "--vision-model", tmp_path / "adapter", "--vllm-args", "--tensor-parallel-size 2"]

    with Serving(*options, **stand_in) as server:
        answer = server.post("ask", CAFES, question="Colour?").json()
        chat = server.chat("Hi").choices[0].message.content
        os.kill(starts(tmp_path)[0]["pid"], signal.SIGKILL)
        wait_until(lambda: server.post("ask", CAFES, question="Colour?").status_code == 200)

    assert (answer["answer"], answer["method"]) == (["teal 1024"], "vision")
    assert "teal 1024" in chat, "a quarter of the context that is listed for the adapter's base"
    first, second = starts(tmp_path)
    flags = dict(zip(first["arguments"], first["arguments"][1:], strict=False))
    assert flags["serve"] == str(tmp_path / "base")
    assert json.loads(flags["--lora-modules"])["path"] == str(tmp_path / "adapter")
    assert (flags["--max-lora-rank"], flags["--tensor-parallel-size"], flags["--host"]) == (
        "32",
        "2",
        "127.0.0.1",
    )
    assert json.loads(flags["--mm-processor-kwargs"]) == {"max_pixels": 1024 * 28 * 28}
    assert first["environment"]["VLLM_NO_USAGE_STATS"] == "1"
    assert (server.process.returncode, psutil.pid_exists(second["pid"])) == (0, False)


def test_a_vllm_that_cannot_start_ends_the_command(stand_in, tmp_path):
    command = [
        GRIDSIGHT,
        "serve",
        "--port",
        "0",
        "--model",
        tmp_path / "base",
        "--vllm",
        "--vllm-args=--fail",
    ]

    ended = subprocess.run(command, env=os.environ | stand_in, capture_output=True, text=True, timeout=120)

    assert ended.returncode == 1
    assert "CUDA out of memory\nError: vLLM ended with status 1 before it was ready" in ended.stderr
    assert "--enable-lora" not in starts(tmp_path)[0]["arguments"]


def test_vllm_builds_prompts_as_training_does(stand_in, tmp_path):
    config = {"model_type": "internvl", "vision_config": {"patch_size": [14, 14]}, "image_seq_length": 256}
    (tmp_path / "base/config.json").write_text(json.dumps(config))
    command = [GRIDSIGHT, "serve", "--port=0", "--model", tmp_path / "base", "--vllm", "--vllm-args=--fail"]

    subprocess.run(command, env=os.environ | stand_in, capture_output=True, timeout=120)

    flags = dict(pairwise(starts(tmp_path)[0]["arguments"]))
    assert json.loads(flags["--mm-processor-kwargs"]) == {"max_patches": 3}
    assert json.loads(flags["--default-chat-template-kwargs"]) == {"enable_thinking": False}
