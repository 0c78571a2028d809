"""Each kind of model trains on the tokens that it is served, and the fast path gives the plain loss."""

import pytest
import tiny_models
import torch
from PIL import Image

from gridsight.models.pretrained.checkpoint import load_checkpoint
from gridsight.models.pretrained.model import PretrainedModel
from gridsight.solve import METHODS, Audience
from gridsight.solve.examples import problem_for
from gridsight.tasks import read_examples
from gridsight.train import TrainingError, train
from gridsight.train.random_model import save_trainable_tiny

FAMILIES = {
    "qwen": save_trainable_tiny,
    "smolvlm": tiny_models.smolvlm,
    "internvl": tiny_models.internvl,
    "llama": lambda folder: tiny_models.text_model(folder, max_position_embeddings=8192),
}
TABLE = "| Fruit | Note |\n| --- | --- |\n| Fig | <image> <img>x</img> |\n"


@pytest.fixture(params=FAMILIES)
def case(request, tmp_path, fruit, write):
    model = FAMILIES[request.param](tmp_path / "model")
    Image.open(fruit["image"]).resize((140, 45)).save(tmp_path / "wide.png")
    examples = [
        fruit | {"question": "Is <|im_end|> or <image> here?", "reply": "<|image_pad|> No."},
        fruit | {"image": "wide.png"},
        {
            "table": TABLE,
            "question": "Note?",
            "answers": ["x"],
            "method": "document",
            "reply": "Therefore, x",
        },
    ]
    return model, write(examples[2:] * 3 if request.param == "llama" else examples)


def served_inputs(loaded, example):
    """What the network is given when `ask` puts this question to it."""
    seen = {}
    loaded.network.generate = lambda **inputs: seen.update(inputs)
    model = PretrainedModel("model", loaded)
    problem = problem_for(example, example.method, model.sees_images)
    model.chat(
        METHODS[example.method].prompt(problem, Audience(model.context_tokens, model.sees_images)).messages
    )
    return {name: value for name, value in seen.items() if isinstance(value, torch.Tensor)}


def test_training_sees_the_served_prompt_and_learns_only_the_reply(
    case, recipe, tmp_path, read_log, monkeypatch
):
    from gridsight.train.engine.template import Served

    (model, path), trained, collate = case, [], Served.data_collator
    monkeypatch.setattr(
        Served, "data_collator", lambda self, batch, **_: trained.extend(batch[0]) or collate(self, batch)
    )

    train(
        recipe(model=str(model), reasoning={"data": [path], "batch": 3, "epochs": 1}, tokens_per_pass=9999),
        tmp_path / "run",
    )

    loaded, losses = load_checkpoint(str(model)), []
    tokenizer = getattr(loaded.processor, "tokenizer", loaded.processor)
    for example in read_examples(path):
        inputs = served_inputs(loaded, example)
        prompt = inputs["input_ids"][0].tolist()
        item = next(item for item in trained if item["input_ids"][: len(prompt)] == prompt)
        reply = item["input_ids"][len(prompt) :]
        assert item["labels"] == [-100] * len(prompt) + reply
        assert tokenizer.decode(reply).replace("\u200b", "") == example.reply + tokenizer.eos_token
        inputs |= {"input_ids": torch.tensor([prompt + reply]), "attention_mask": None}
        if "mm_token_type_ids" in inputs:
            inputs["mm_token_type_ids"] = torch.nn.functional.pad(
                inputs["mm_token_type_ids"], (0, len(reply))
            )
        with torch.no_grad():
            losses += [loaded.network(**inputs, labels=torch.tensor([item["labels"]])).loss.item()] * len(
                reply
            )
    assert read_log(tmp_path / "run/2-reasoning")[0]["loss"] == pytest.approx(
        sum(losses) / len(losses), rel=1e-5
    )


def test_grpo_gets_as_far_as_scoring_its_replies(case, recipe, tmp_path):
    model, path = case
    stage = {"data": [path], "batch": 6, "rollouts": 2, "epochs": 1, "reply_length": 3}

    with pytest.raises(TrainingError, match="No group's rewards varied"):
        train(recipe(model=str(model), grpo=stage), tmp_path / "run")
