"""ms-swift's own code hands over the weights here. Only vLLM, which needs a GPU, is stood in for."""

from unittest.mock import MagicMock

import pytest
import torch

from gridsight.train.engine import quieten
from gridsight.train.hardware import Hardware
from gridsight.train.plan import plan


@pytest.fixture
def trainer(recipe, tmp_path, monkeypatch):
    quieten()
    from swift.rlhf_trainers import GRPOTrainer, rollout_mixin

    from gridsight.train.engine.pipelines import pipeline_for

    def start_engine(trainer):
        trainer.rollout_enable_lora = trainer.args.vllm_enable_lora
        return MagicMock()

    monkeypatch.setattr(GRPOTrainer, "_prepare_vllm_engine", start_engine)
    monkeypatch.setattr(GRPOTrainer, "train", lambda trainer, _: made.append(trainer))
    monkeypatch.setattr(rollout_mixin, "TensorLoRARequest", dict)
    for check in ("is_vllm_available", "check_vllm_version_ge", "vllm_supports_lora_load_inplace"):
        monkeypatch.setattr(rollout_mixin, check, lambda *_: True)
    # With vLLM, ms-swift would set up a process group.
    monkeypatch.setattr("swift.arguments.rlhf_args.set_default_ddp_config", lambda: None)
    made = []
    settings = recipe(lora={"rank": 12}, precision="bfloat16", grpo={"batch": 4})
    [job] = plan(settings, tmp_path, ["grpo"], Hardware(has_bfloat16=True), tmp_path)
    job.fit.vllm = True
    pipeline_for(job).main()
    return made[0]


def test_vllm_gets_the_whole_update_and_the_frozen_weights_never_change(trainer):
    weights = dict(trainer.model.named_parameters())
    for name in weights:
        if ".lora_B." in name:
            weights[name].data.normal_(std=1e-3)
    before = {name: tensor.clone() for name, tensor in weights.items()}

    trainer._move_model_to_vllm()

    [request] = trainer.engine.engine.add_lora.call_args.args
    adapter = {name.replace(".default", ""): tensor for name, tensor in before.items() if ".lora_" in name}
    torch.testing.assert_close(dict(request["lora_tensors"]), adapter, rtol=0, atol=0)
    torch.testing.assert_close(weights, before, rtol=0, atol=0)
    assert (request["peft_config"]["r"], trainer.args.lora_rank) == (12, 16)
    assert trainer.args.vllm_engine_kwargs == {"mm_processor_kwargs": {"max_pixels": 1024 * 28 * 28}}
