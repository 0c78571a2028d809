"""What the tiny recipe leaves behind."""

import json

import pytest
import torch
import yaml
from filelock import FileLock
from safetensors.torch import load_file

import gridsight
from gridsight.errors import InputError
from gridsight.models import Message, open_model
from gridsight.models.pretrained.checkpoint import load_checkpoint
from gridsight.models.pretrained.prompts import Prompter
from gridsight.read.image import open_image
from gridsight.train import load_recipe, train

STAGES = ["1-recognition", "2-reasoning", "3-grpo"]


def logits(folder, image):
    loaded = load_checkpoint(str(folder))
    inputs = Prompter("", loaded.processor).inputs([Message("user", "Total?", (open_image(image),))])
    with torch.no_grad():
        return loaded.network(**inputs).logits


def test_ask_uses_the_trained_method_with_no_further_step(tiny_run, fruit):
    answer = gridsight.ask(fruit["question"], fruit["image"], model=str(tiny_run / "model"))

    assert (answer.method, answer.code, answer.answer) == ("vision", "print(4 + 3)", ["7"])


def test_adapters_name_the_method_once_it_is_taught(tiny_run):
    methods = [open_model(str(tiny_run / stage / "adapter")).trained_method for stage in STAGES]

    assert methods == [None, "vision", "vision"]


@pytest.mark.parametrize(
    ("before", "stage"), list(zip(["base", *(f"{s}/model" for s in STAGES)], STAGES, strict=False))
)
def test_merged_and_adapter_models_give_the_same_logits(tiny_run, fruit, before, stage):
    start, adapted, merged = (
        logits(tiny_run / f, fruit["image"]) for f in (before, f"{stage}/adapter", f"{stage}/model")
    )

    torch.testing.assert_close(merged, adapted, atol=1e-3, rtol=1e-3)
    assert (merged - start).abs().max() > 0.01


def test_only_the_language_models_projections_move(tiny_run):
    before, after = (load_file(tiny_run / folder / "model.safetensors") for folder in ("base", "model"))

    moved = {name for name in before if not torch.equal(before[name], after[name])}

    assert before.keys() == after.keys()
    assert moved == {name for name in before if "layers." in name and name.endswith("_proj.weight")}
    assert len(moved) == 2 * 7


def test_grpo_starts_at_no_kl_and_its_rewards_vary(tiny_run, read_log):
    log = read_log(tiny_run / "3-grpo")

    assert log[0]["kl"] == 0
    assert log[-1]["kl"] > 0
    assert min(step["frac_reward_zero_std"] for step in log) < 1
    assert max(step["accuracy"] for step in log) > 0


def test_a_run_records_what_it_did(tiny_run):
    record = json.loads((tiny_run / "3-grpo/stage.json").read_text())
    card = (tiny_run / "model/README.md").read_text()

    assert load_recipe(tiny_run / "recipe.yaml") == load_recipe("tiny")
    assert record["versions"]["torch"].split("+")[0] == torch.__version__.split("+")[0]
    assert record["data"]["sha256"] in card
    assert yaml.safe_load(card.split("---")[1])["library_name"] == "transformers"
    assert all((tiny_run / stage / "curves.png").read_bytes()[1:4] == b"PNG" for stage in STAGES)
    assert not any(tiny_run.glob("*/checkpoints"))


def test_running_again_trains_nothing(tiny_run):
    weights = tiny_run / "model/model.safetensors"
    written = weights.stat().st_mtime_ns

    assert train(load_recipe("tiny"), tiny_run, ["reasoning"]) == tiny_run / "2-reasoning/model"
    assert weights.stat().st_mtime_ns == written
    assert train(load_recipe("tiny"), tiny_run) == tiny_run / "model"
    assert weights.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("override", "cause"),
    [("reasoning.epochs=3", "The epochs of reasoning"), ("recognition=null", "The start of")],
)
def test_a_changed_recipe_never_overwrites_or_mixes_with_a_run(tiny_run, override, cause):
    with pytest.raises(InputError, match=cause):
        train(load_recipe("tiny", [override]), tiny_run)

    assert load_recipe(tiny_run / "recipe.yaml") == load_recipe("tiny")


def test_a_stage_alone_never_builds_on_another_models_run(tiny_run, base):
    with pytest.raises(InputError, match="The model of recognition changed"):
        train(load_recipe("tiny", [f"model={base}"]), tiny_run, ["grpo"])


def test_a_folder_in_use_or_with_other_files_is_refused(tiny_run, tmp_path):
    (tmp_path / "recipe.yaml").write_text("mine")

    with pytest.raises(InputError, match="could be overwritten"):
        train(load_recipe("tiny"), tmp_path)
    with FileLock(tiny_run / ".lock"), pytest.raises(InputError, match="Another run"):
        train(load_recipe("tiny"), tiny_run)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
