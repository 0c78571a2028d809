"""How often `ask` is right, and how long a cold `gridsight ask` takes beside plain transformers.

python benchmarks/ask.py questions QUESTIONS.jsonl [-n 30] [--seed 0] [--true-tables] [--model M]
python benchmarks/ask.py cold QUESTION FILE [--model M]
"""

import argparse
import random
import statistics
import time
from collections import defaultdict
from itertools import chain, zip_longest
from pathlib import Path

from gridsight.errors import InputError
from gridsight.models import open_model
from gridsight.read import load
from gridsight.solve import Problem, solve
from gridsight.table import Document
from gridsight.tasks import Example, read_examples, same_answer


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("-n", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--true-tables", action="store_true", help="use the true cells, not the images")
    parser.add_argument("--model")
    questions(parser.parse_args())


if __name__ == "__main__":
    main()
