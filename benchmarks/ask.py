"""How often `ask` is right, and how long a cold `gridsight ask` takes beside plain transformers.

python benchmarks/ask.py questions QUESTIONS.jsonl [-n 30] [--seed 0] [--true-tables] [--model M]
python benchmarks/ask.py cold QUESTION FILE [--model M]
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path

import psutil

from gridsight.errors import InputError
from gridsight.models import open_model
from gridsight.read import load
from gridsight.solve import Audience, Problem, solve
from gridsight.solve.methods.guided import Guided
from gridsight.table import Document
from gridsight.tasks import Example, read_examples, same_answer

WEIGHTS = ["*.json", "*.jinja", "*.safetensors"]
# It may write no more tokens than gridsight did, and neither reads the file nor runs the program.
PLAIN_TRANSFORMERS = """
import json, sys, torch
from transformers import AutoModelForCausalLM, AutoTokenizer
job = json.loads(sys.argv[1])
tokenizer = AutoTokenizer.from_pretrained(job["folder"])
model = AutoModelForCausalLM.from_pretrained(job["folder"], dtype=job["dtype"])
inputs = tokenizer.apply_chat_template(job["messages"], add_generation_prompt=True, return_tensors="pt")
limit = len(tokenizer.encode(job["reply"], add_special_tokens=False))
tokens = model.generate(**inputs, max_new_tokens=limit, do_sample=False)
print(tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))
"""


def sample(examples: list[Example], count: int, seed: int) -> list[Example]:
    """The same number from each benchmark, as far as they go."""
    random.Random(seed).shuffle(examples)
    groups = defaultdict(list)
    for example in examples:
        groups[example.benchmark].append(example)
    return list(filter(None, chain.from_iterable(zip_longest(*groups.values()))))[:count]


def questions(options: argparse.Namespace) -> None:
    model = open_model(options.model)
    examples = [example for example in read_examples(options.file) if example.question and example.answers]
    examples = sample(examples, options.n, options.seed)
    counts, seconds = defaultdict(int), []
    for example in examples:
        start = time.perf_counter()
        try:
            document = Document((example.load_table(),)) if options.true_tables else load(example.image_path)
        except InputError as error:
            counts["unread"] += 1
            print(f"unread  {example.id}: {error}", flush=True)
            continue
        problem = Problem(example.question, [document], (), example.context or "", example.choices or ())
        answer = solve(problem, model)
        seconds.append(time.perf_counter() - start)
        right = same_answer(answer.answer, example.answers, getattr(example, "scale", None) or "")
        counts["answered"] += bool(answer.answer)
        counts["cannot tell"] += not answer.answer
        counts["by code"] += answer.basis == "code"
        counts["right"] += right
        counts["confident"] += answer.confident
        counts["confident and right"] += answer.confident and right
        print(f"{'right' if right else 'wrong'}   {example.id}: {answer.code!r} -> {answer}", flush=True)
    print(f"\n{model.name}, {len(examples)} questions, seed {options.seed}")
    for name, count in counts.items():
        print(f"{name:20} {count:4} {count / len(examples):5.0%}")
    print(f"{'median seconds':20} {statistics.median(seconds or [0]):6.1f}")


def measure(command: list[str]) -> tuple[str, float, float]:
    """Its output, its seconds, and the peak GB of all its processes, shared pages counted once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
    while True:
        with suppress(psutil.Error):
            # The main process is taken by its resident size: finding its own share would slow it down.
            helpers = sum(child.memory_full_info().pss for child in process.children(recursive=True))
            peak = max(peak, process.memory_info().rss + helpers)
        with suppress(subprocess.TimeoutExpired):
            output, _ = process.communicate(timeout=0.1)
            break
    if process.returncode:
        sys.exit(f"{command[0]} failed with status {process.returncode}.")
    return output, time.perf_counter() - start, peak / 1e9


def cold(options: argparse.Namespace) -> None:
    from huggingface_hub import snapshot_download

    command = [
        str(Path(sys.executable).with_name("gridsight")),
        "ask",
        options.question,
        options.file,
        "--json",
    ]
    command += ["--model", options.model] if options.model else []
    measure(command)  # The first call converts the model and computes the fixed part of the prompt.
    output, our_seconds, our_memory = measure(command)
    answer = json.loads(output)
    print(f"{answer['model']}: {answer['code']} -> {answer['answer']}")
    print(f"gridsight ask, second call  {our_seconds:6.1f} s {our_memory:5.2f} GB")

    problem = Problem(options.question, [load(options.file)])
    messages = Guided().prompt(problem, Audience()).messages
    name = answer["model"]
    job = {
        "folder": name if Path(name).is_dir() else snapshot_download(name, allow_patterns=WEIGHTS),
        "messages": [{"role": message.role, "content": message.text} for message in messages],
        "reply": answer["code"] or "cannot tell",
    }
    for dtype in options.dtypes:
        _, seconds, memory = measure(
            [sys.executable, "-c", PLAIN_TRANSFORMERS, json.dumps(job | {"dtype": dtype})]
        )
        ratio = seconds / our_seconds
        print(f"transformers, {dtype:13} {seconds:6.1f} s {memory:5.2f} GB  {ratio:.1f}x as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    modes = parser.add_subparsers(required=True)
    first, second = modes.add_parser("questions"), modes.add_parser("cold")
    first.add_argument("file", type=Path)
    first.add_argument("-n", type=int, default=30)
    first.add_argument("--seed", type=int, default=0)
    first.add_argument("--true-tables", action="store_true", help="use the true cells, not the images")
    second.add_argument("question")
    second.add_argument("file")
    second.add_argument(
        "--dtypes", nargs="+", default=["auto", "float32"], help="auto is transformers' default"
    )
    for mode, run in ((first, questions), (second, cold)):
        mode.add_argument("--model", help="HuggingFaceTB/SmolLM2-135M-Instruct makes a quick smoke run")
        mode.set_defaults(run=run)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
