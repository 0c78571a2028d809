"""Tiny checkpoints with random weights, built by the real classes and with no download."""

import torch
import transformers

from gridsight.train.random_model import TINY_TEXT, byte_tokenizer, save_qwen_vl, token_ids

SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL_VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def text_model(folder, model_type="llama", *, shard_size="1GB", dtype=torch.float32, **settings):
    """Save a causal model. It talks nonsense, so `open_model` refuses those that it has to convert."""
    tokenizer = byte_tokenizer()
    defaults = {"vocab_size": 288, "max_position_embeddings": 1024, **TINY_TEXT, **token_ids(tokenizer)}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, **{**defaults, **settings})
    model = transformers.AutoModelForCausalLM.from_config(config)
    # Fresh biases are 0, gains 1 and attention flat, which would hide a converter's mistakes.
    for name, weights in model.named_parameters():
        spread = 0.3 if weights.ndim == 1 else weights.shape[1] ** -0.5
        torch.nn.init.normal_(weights, mean=1.0 if "norm" in name else 0.0, std=spread)
    model.to(dtype).save_pretrained(folder, max_shard_size=shard_size)
    tokenizer.save_pretrained(folder)
    return folder


def qwen_vl(folder, **settings):
    """Save Qwen2.5-VL with its processor."""
    return save_qwen_vl(folder, **settings)


def smolvlm(folder):
    """Save SmolVLM's architecture, with tiles of 64 pixels."""
    tokenizer = _with_images("<image>", ["<fake_token_around_image>", "<end_of_utterance>", "<global-img>"])
    tiles = transformers.Idefics3ImageProcessor(max_image_size={"longest_edge": 64})
    processor = transformers.Idefics3Processor(tiles, tokenizer, 4, chat_template=tokenizer.chat_template)
    settings = {"scale_factor": 2, "pad_token_id": tokenizer.pad_token_id}
    return _save_vision_model(folder, transformers.Idefics3Config, "llama", processor, "<image>", **settings)


def internvl(folder):
    """Save InternVL3's architecture, with tiles of 64 pixels."""
    names = {"start_image_token": "<img>", "end_image_token": "</img>", "video_token": "<video>"}
    tokenizer = _with_images("<IMG_CONTEXT>", [])
    tokenizer.add_special_tokens({"extra_special_tokens": [*names.values()]})
    tokenizer._set_model_specific_special_tokens(names | {"context_image_token": "<IMG_CONTEXT>"})
    tiles = transformers.GotOcr2ImageProcessor(size={"height": 64, "width": 64})
    videos = transformers.InternVLVideoProcessor()
    processor = transformers.InternVLProcessor(
        tiles, tokenizer, videos, 4, chat_template=tokenizer.chat_template
    )
    return _save_vision_model(folder, transformers.InternVLConfig, "qwen2", processor, "<IMG_CONTEXT>")


def _with_images(placeholder, others):
    tokenizer = byte_tokenizer()
    tokenizer.add_tokens([placeholder, *others], special_tokens=True)
    qwens = "<|vision_start|><|image_pad|><|vision_end|>"
    tokenizer.chat_template = tokenizer.chat_template.replace(qwens, placeholder)
    return tokenizer


def _save_vision_model(folder, config_class, text_type, processor, placeholder, **settings):
    tokenizer = processor.tokenizer
    text = {"model_type": text_type, "vocab_size": len(tokenizer), "max_position_embeddings": 8192}
    vision = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = config_class(
        text_config=text | TINY_TEXT | token_ids(tokenizer) | {"initializer_range": 0.2},
        vision_config=vision | {"image_size": 64, "patch_size": 16},
        image_token_id=tokenizer.convert_tokens_to_ids(placeholder),
        **settings,
    )
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def lora_adapter(folder, base):
    """Save an adapter for the Qwen2.5-VL in `base`, with weights that change its replies."""
    import peft

    model = transformers.AutoModelForImageTextToText.from_pretrained(base)
    torch.manual_seed(1)
    config = peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    peft.get_peft_model(model, config).save_pretrained(folder)
    return folder
