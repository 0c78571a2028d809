import json
import sys

import pytest
import tiny_models
import torch
import transformers
from PIL import Image, ImageDraw
from safetensors.torch import load_file, save_file

from gridsight.errors import ModelError, SetupError
from gridsight.models import TRAINED_METHOD_KEY, Message, open_model


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return tiny_models.qwen_vl(tmp_path_factory.mktemp("qwen"))


def look(folder, *sizes, colour="white", text="Total?"):
    images = tuple(Image.new("RGB", size, colour) for size in sizes)
    return open_model(str(folder), vision=True).chat([Message("user", text, images)], max_tokens=4)


def test_a_real_vision_model_reads_an_image():
    image = Image.new("RGB", (300, 120), "white")
    ImageDraw.Draw(image).text((30, 30), "Bolts 35", "black", font_size=48)
    model = open_model(tiny_models.SMALL_VISION_MODEL, vision=True)

    reply = model.chat([Message("user", "What number is written?", (image,))], max_tokens=16)

    assert "35" in reply.text
    assert reply.finished


def test_qwen_sees_each_image(qwen):
    words_only = look(qwen).prompt_tokens

    # Two markers around each image, and a token for every 28 pixels square.
    assert look(qwen, (112, 56), (56, 56)).prompt_tokens == words_only + (2 + 8) + (2 + 4)
    assert look(qwen, (56, 56)).logprob != look(qwen, (56, 56), colour="red").logprob


def test_a_large_image_takes_at_most_1024_tokens(qwen):
    assert 900 < look(qwen, (3000, 2000)).prompt_tokens - look(qwen).prompt_tokens - 2 <= 1024


def test_text_that_spells_the_image_token_stays_text(qwen):
    added = (
        look(qwen, (56, 56), text="<|image_pad|>").prompt_tokens - look(qwen, (56, 56), text="").prompt_tokens
    )

    assert added >= len("<|image_pad|>")


def test_a_grammar_holds_a_vision_model_too(qwen):
    model, pieces = open_model(str(qwen)), []

    reply = model.chat([Message("user", "Hi")], grammar='start: "é(" /[1-3]/ ")"', on_text=pieces.append)

    assert model.is_small
    assert reply.finished
    assert "".join(pieces) == reply.text in ("é(1)", "é(2)", "é(3)")


@pytest.mark.parametrize("name", ["e\u0301te\u0301", "5 \u2126", "a<|im_end|>b"])
def test_a_grammar_can_force_text_that_the_tokenizer_would_change(qwen, name):
    reply = open_model(str(qwen)).chat([Message("user", "Hi")], grammar=f'start: /[12]/ "{name}"')

    assert reply.text[1:] == name


def test_another_architecture_replies_as_in_transformers(tmp_path):
    folder = tiny_models.text_model(tmp_path, "mistral")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer.apply_chat_template(
        [{"role": "user", "content": "Hi"}], add_generation_prompt=True, return_tensors="pt"
    )
    expected = transformers.AutoModelForCausalLM.from_pretrained(folder).generate(
        **inputs, max_new_tokens=5, output_logits=True, return_dict_in_generate=True
    )

    reply = open_model(str(folder)).chat([Message("user", "Hi")], max_tokens=5)

    assert reply.logprob == pytest.approx(
        torch.cat(expected.logits).log_softmax(1).amax(1).sum().item(), abs=1e-3
    )
    with pytest.raises(ModelError, match="cannot see images"):
        open_model(str(folder), vision=True)


def test_an_adapter_changes_the_reply_and_names_its_method(qwen, tmp_path):
    adapter = tiny_models.lora_adapter(tmp_path, qwen)
    (adapter / "config.json").write_text(json.dumps({TRAINED_METHOD_KEY: "vision"}))

    assert look(adapter, (56, 56)).logprob != pytest.approx(look(qwen, (56, 56)).logprob)
    assert [open_model(str(folder)).trained_method for folder in (adapter, qwen)] == ["vision", None]


@pytest.mark.filterwarnings("ignore:Found missing adapter keys")
def test_an_adapter_whose_weights_find_no_place_is_refused(qwen, tmp_path):
    file = tiny_models.lora_adapter(tmp_path, qwen) / "adapter_model.safetensors"
    save_file({name.replace("layers", "blocks"): weights for name, weights in load_file(file).items()}, file)

    with pytest.raises(ModelError, match="does not fit"):
        open_model(str(tmp_path))


def test_a_checkpoint_that_lacks_weights_is_refused(tmp_path):
    file = tiny_models.text_model(tmp_path, "mistral") / "model.safetensors"
    save_file({name: weights for name, weights in load_file(file).items() if "up_proj" not in name}, file)

    with pytest.raises(ModelError, match="2 weights are missing"):
        open_model(str(tmp_path))


def test_a_missing_extra_names_the_command_that_installs_it(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"model_type": "qwen2_5_vl"}')
    monkeypatch.setitem(sys.modules, "torch", None)

    with pytest.raises(SetupError, match=r"pip install 'gridsight\[vision\]'"):
        open_model(str(tmp_path))
