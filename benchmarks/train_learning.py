"""Does training teach real weights anything? Held-out `gridsight eval` scores before and after each stage.

    python benchmarks/train_learning.py vision runs/vision    # SmolVLM-256M, three stages
    python benchmarks/train_learning.py text runs/text        # the TableLLM recipe on SmolLM2-135M

The tables are made up and tiny, and the replies come from templates, so that one CPU core will do. No
held-out table is trained on. Run it again to resume.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path

from measuring import GRIDSIGHT
from PIL import Image

from gridsight.solve import METHODS, Solution
from gridsight.table import Table, formats

SMOLVLM, SMOLLM = "HuggingFaceTB/SmolVLM-256M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct"
NAMES = "Tea Milk Rice Salt Corn Fish Soap Wine Oil Jam Ham Eggs Nuts Figs Beans Bread Sugar Honey".split()  # noqa: SIM905
MEASURES = ["Sold", "Stock", "Price", "Cost", "Units", "Weight"]
ONE_TILE = 512
HELD_OUT = 24


def made_up(draw, height):
    measure = draw.choice(MEASURES)
    values = dict(zip(draw.sample(NAMES, height), draw.sample(range(10, 100), height), strict=True))
    return measure, values, Table.from_rows([["Item", measure], *([n, str(v)] for n, v in values.items())])


def vision_questions(draw, measure, values):
    """Each is a question and the sum that answers it."""
    (low, high), (one, other) = sorted(draw.sample([*values], 2), key=values.get), draw.sample([*values], 2)
    return [
        (f"What is the total of {measure}?", "Add all rows.", " + ".join(map(str, values.values()))),
        (f"How much higher is {high} than {low}?", "Subtract.", f"{values[high]} - {values[low]}"),
        (f"What is the sum of {one} and {other}?", "Add two rows.", f"{values[one]} + {values[other]}"),
    ]


def vision_data(folder, tables, scored):
    draw, examples = random.Random(0), []
    uses = ["test"] * HELD_OUT + ["grpo"] * (tables // 4) + ["train"] * tables
    for number, use in enumerate(uses):
        measure, values, table = made_up(draw, 3)
        questions = vision_questions(draw, measure, values)
        for kind, (question, reason, sum) in enumerate(questions):
            if use == "test" and kind != number % len(questions):
                continue
            answer = str(eval(sum))
            reply = METHODS["vision"].target(Solution(reason, f"print({sum})", (answer,)))
            examples.append(
                {"id": f"{use}{number}-{kind}", "task": "QA", "table": formats.write(table, "html")}
                | {"question": question, "answers": [answer], "method": "vision", "reply": reply}
                | {"split": "test" if use == "test" else "train"}
            )
    rendered = folder / "rendered"
    run(
        "render",
        write(folder / "tables.jsonl", examples),
        "-o",
        rendered,
        "--look",
        "web,excel,zebra",
        "--workers",
        1,
    )
    for path in (rendered / "images").iterdir():
        with Image.open(path) as image:
            if max(image.size) > ONE_TILE:
                image.thumbnail((ONE_TILE, ONE_TILE))
                image.save(path)
    drawn = [json.loads(line) for line in (rendered / "examples.jsonl").read_text().splitlines()]

    def part(name, use, task, most=None):
        chosen = [e for e in drawn if Path(e["image"]).name.startswith(use) and e["task"] == task]
        return write(
            rendered / f"{name}.jsonl", [e for e in chosen if e.get("table_format", "html") == "html"][:most]
        )

    data = {
        "recognition": part("recognition", "train", "TR", tables // 2),
        "reasoning": part("reasoning", "train", "QA"),
    }
    tests = {
        "answers": part("answers", "test", "QA", scored),
        "reading": part("reading", "test", "TR", max(1, scored // 6)),
    }
    return data | {"grpo": part("grpo", "grpo", "QA")}, tests


def vision(folder, tables, scored):
    data, tests = vision_data(folder, tables, scored)
    settings = [f"--set={stage}.data={path}" for stage, path in data.items()]
    run("train", "smolvlm-cpu", "-o", folder / "run", *settings, "--set=grpo.reply_length=64")
    models = {"base": SMOLVLM} | {path.parent.name: path for path in sorted(folder.glob("run/*/model"))}
    for name, model in models.items():
        score(folder, name, tests["answers"], "--vision-model", model, "--method", "vision")
    # `verbatim` stops at 1,024 tokens, which spares minutes on each table that the base model never ends.
    for name in ("base", "1-recognition"):
        score(folder, name, tests["reading"], "--vision-model", models[name], "--method", "verbatim")


def text_example(draw, method):
    measure, values, table = made_up(draw, 5 if method == "document" else 14)
    name, top = draw.choice([*values]), max(values, key=values.get)
    if method == "document":
        question = draw.choice([f"What is the {measure} of {name}?", f"Give the {measure} for {name}."])
        solution = Solution(f"The row of {name} shows {values[name]}.", answer=(str(values[name]),))
    else:
        column, bound = f"df['{measure}']", draw.randrange(30, 70)
        question, code, answer = draw.choice(
            [
                (f"What is the total {measure}?", f"{column}.sum()", sum(values.values())),
                (f"Which item has the highest {measure}?", f"df.loc[{column}.idxmax(), 'Item']", top),
                (f"What is the lowest {measure}?", f"{column}.min()", min(values.values())),
                (
                    f"How many items have {measure} above {bound}?",
                    f"({column} > {bound}).sum()",
                    sum(value > bound for value in values.values()),
                ),
            ]
        )
        program = f"import pandas as pd\ndf = pd.read_csv('data.csv')\nprint({code})"
        solution = Solution(code=program, answer=(str(answer),))
    fields = {"table": formats.write(table, "markdown"), "question": question, "answers": solution.answer}
    return fields | {"task": method, "method": method, "reply": METHODS[method].target(solution)}


def text(folder, tables, scored):
    draw, methods = random.Random(0), ("document", "spreadsheet")

    def examples(method, count):
        return [{"id": f"{method}{number}", **text_example(draw, method)} for number in range(count)]

    tests = {
        method: write(folder / f"{method}.jsonl", examples(method, HELD_OUT)[:scored]) for method in methods
    }
    data = write(
        folder / "train.jsonl", examples("document", 2 * tables) + examples("spreadsheet", 3 * tables)
    )
    small = [f"model={SMOLLM}", "reasoning.batch=8", "reasoning.epochs=1", "reasoning.learning_rate=1e-4"]
    run(
        "train",
        "tablellm-8b",
        "-o",
        folder / "run",
        *(f"--set={s}" for s in [f"reasoning.data={data}", *small]),
    )
    for name, model in {"base": SMOLLM, "2-reasoning": folder / "run/model"}.items():
        for method, test in tests.items():
            score(folder, name, test, "--model", model, "--method", method)


def score(folder, name, test, *options):
    print(f"\n{name}, on held-out {test.stem}:", flush=True)
    run("eval", "questions", test, "-o", folder / "scores" / f"{name}-{test.stem}", *options)


def write(path, examples):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(example) + "\n" for example in examples))
    return path


def run(*arguments):
    subprocess.run([GRIDSIGHT, *map(str, arguments)], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["vision", "text"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", type=int, default=56, help="sets the amount of training data")
    parser.add_argument("--scored", type=int, default=HELD_OUT, help="how many held-out questions to score")
    options = parser.parse_args()
    {"vision": vision, "text": text}[options.kind](options.folder.absolute(), options.tables, options.scored)
