"""Seconds and peak memory of `gridsight ask` in a new process, beside the same prompt in plain transformers.

python benchmarks/cold_ask.py QUESTION FILE [--model NAME] [--runs N] [--smoke]

The first `ask`, which converts the model and keeps the fixed part of the prompt, is not timed. gridsight
reads the file and runs the program; transformers only gets the finished prompt and writes as many tokens.
"""

import argparse
import json
import statistics
import subprocess
import sys

from measuring import GRIDSIGHT, measure

SMOKE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# In a process of its own, so that its memory is counted nowhere.
FIRST_ASK = """
import json
from gridsight.cli import main
from gridsight.models.embedded.model import EmbeddedModel

rate = EmbeddedModel.rate

def recorded(model, messages, replies, fixed_messages=0):
    turns = [{"role": message.role, "content": message.text} for message in messages]
    tokens = model._template.prompt(messages), model._template.vocabulary.reply_tokens(replies[0])
    counts = {"prompt_tokens": len(tokens[0]), "reply_tokens": len(tokens[1])}
    print(json.dumps({"model": model.name, "turns": turns, **counts}), flush=True)
    return rate(model, messages, replies, fixed_messages)

EmbeddedModel.rate = recorded
main()
"""
PLAIN_TRANSFORMERS = """
import json, sys
from transformers import AutoModelForCausalLM, AutoTokenizer

call, dtype = json.loads(sys.argv[1]), sys.argv[2]
tokenizer = AutoTokenizer.from_pretrained(call["model"], local_files_only=True)
model = AutoModelForCausalLM.from_pretrained(call["model"], dtype=dtype, local_files_only=True)
inputs = tokenizer.apply_chat_template(call["turns"], add_generation_prompt=True, return_tensors="pt")
length = call["reply_tokens"]
print(tokenizer.decode(model.generate(**inputs, min_new_tokens=length, max_new_tokens=length)[0, -length:]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("question")
    parser.add_argument("file")
    parser.add_argument("--model", help="a small text model; the CPU default if left out")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--smoke", action="store_true", help="one run of a tiny model")
    options = parser.parse_args()
    model, runs = (SMOKE_MODEL, 1) if options.smoke else (options.model, options.runs)

    ask = ["ask", options.question, options.file, "--json", *(["--model", model] if model else [])]
    first = subprocess.check_output([sys.executable, "-c", FIRST_ASK, *ask], text=True).splitlines()[0]
    call = json.loads(first)
    print(f"{call['model']}: {call['prompt_tokens']} prompt tokens, {call['reply_tokens']} reply tokens")

    commands = {"gridsight ask": [GRIDSIGHT, *ask]}
    # "auto" is the default, usually bfloat16; which of the two is faster depends on the CPU.
    for dtype in ("auto", "float32"):
        commands[f"transformers, {dtype}"] = [sys.executable, "-c", PLAIN_TRANSFORMERS, first, dtype]
    rounds = [[measure(command) for command in commands.values()] for _ in range(runs)]

    ours = statistics.median(results[0][0] for results in rounds)
    print(f"{'':24}{'median s':>10}{'ratio':>8}{'peak GB':>10}")
    for name, results in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds, peaks = zip(*results, strict=True)
        median = statistics.median(seconds)
        print(f"{name:24}{median:10.2f}{median / ours:8.1f}{max(peaks) / 1000:10.2f}")


if __name__ == "__main__":
    main()
