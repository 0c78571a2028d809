"""Tiny checkpoints with random weights, built by the real classes and with no download."""

import torch
import transformers
from tokenizers import AddedToken, pre_tokenizers

SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL_VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"

_QWEN_FIRST_SPECIAL_TOKEN = 151_643
_QWEN_SPECIAL_TOKENS = [
    f"<|{name}|>"
    for name in (
        *("endoftext", "im_start", "im_end", "object_ref_start", "object_ref_end", "box_start", "box_end"),
        *("quad_start", "quad_end", "vision_start", "vision_end", "vision_pad", "image_pad", "video_pad"),
    )
]
_CHAT_TEMPLATE = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n"
    "{% if turn.content is string %}{{ turn.content }}{% else %}{% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}"
    "{% endfor %}{% endif %}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_SIZES = {
    "hidden_size": 64,
    "intermediate_size": 160,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}


def byte_tokenizer(first_special_token=256):
    """One token for each byte, filler up to `first_special_token`, then Qwen's special tokens."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    filler = [f"t{number}" for number in range(len(letters), first_special_token)]
    vocabulary = {token: number for number, token in enumerate(letters + filler + _QWEN_SPECIAL_TOKENS)}
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocabulary, merges=[], eos_token="<|im_end|>")
    tokenizer.add_tokens([AddedToken(token, special=True) for token in _QWEN_SPECIAL_TOKENS], True)
    tokenizer.chat_template = _CHAT_TEMPLATE
    return tokenizer


def text_model(folder, model_type="llama", *, shard_size="1GB", dtype=torch.float32, **settings):
    """Save a causal model. It talks nonsense, so `open_model` refuses those that it has to convert."""
    tokenizer = byte_tokenizer()
    defaults = {"vocab_size": 288, "max_position_embeddings": 1024, **_SIZES, **_token_ids(tokenizer)}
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


def qwen_vl(folder, *, real_token_ids=False, **settings):
    """Save Qwen2.5-VL with its processor. `real_token_ids` is for trainers that hard-code them."""
    tokenizer = byte_tokenizer(_QWEN_FIRST_SPECIAL_TOKEN) if real_token_ids else byte_tokenizer()
    token_id = tokenizer.convert_tokens_to_ids
    config = transformers.Qwen2_5_VLConfig(
        text_config={
            "vocab_size": len(tokenizer),
            "rope_parameters": {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [2, 3, 3]},
            **_SIZES,
            **_token_ids(tokenizer),
        },
        vision_config={
            "depth": 2,
            "hidden_size": 32,
            "intermediate_size": 48,
            "num_heads": 2,
            "out_hidden_size": _SIZES["hidden_size"],
            "fullatt_block_indexes": [1],
        },
        image_token_id=token_id("<|image_pad|>"),
        video_token_id=token_id("<|video_pad|>"),
        vision_start_token_id=token_id("<|vision_start|>"),
        vision_end_token_id=token_id("<|vision_end|>"),
        **settings,
    )
    torch.manual_seed(0)
    transformers.Qwen2_5_VLForConditionalGeneration(config).save_pretrained(folder)
    transformers.Qwen2_5_VLProcessor(
        image_processor=transformers.Qwen2VLImageProcessor(min_pixels=56 * 56, max_pixels=16_384 * 28 * 28),
        tokenizer=tokenizer,
        video_processor=transformers.Qwen2VLVideoProcessor(),
        chat_template=_CHAT_TEMPLATE,
    ).save_pretrained(folder)
    return folder


def lora_adapter(folder, base):
    """Save an adapter for the Qwen2.5-VL in `base`, with weights that change its replies."""
    import peft

    model = transformers.AutoModelForImageTextToText.from_pretrained(base)
    torch.manual_seed(1)
    config = peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    peft.get_peft_model(model, config).save_pretrained(folder)
    return folder


def _token_ids(tokenizer):
    padding = tokenizer.pad_token_id
    return {"bos_token_id": padding, "pad_token_id": padding, "eos_token_id": tokenizer.eos_token_id}
