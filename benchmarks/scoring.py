"""Time `gridsight eval mmtab --predictions` on files of MMTab's format and size, beside apted.

    python benchmarks/scoring.py TABLES_DIR [--share 0.02]

TABLES_DIR holds real tables as NAME.html. Half of the made-up replies have mistakes, and every table that
is to be recognised has some. apted, which the published scorer uses, is timed on a sample of those tables.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path

from apted import APTED, Config
from apted.helpers import Tree
from lxml import html
from measuring import GRIDSIGHT, measure
from rapidfuzz.distance import Levenshtein

import gridsight
from gridsight.eval.mmtab import recognition
from gridsight.eval.mmtab.data import GOLD, TABLES
from gridsight.eval.teds import teds, tree_of_element
from gridsight.table import Table

SIZES = {
    "TQA": {"TABMWP": 7686, "WTQ": 4344, "HiTab": 1576, "TAT-QA": 772, "AIT-QA": 511, "TabMCQ": 1029}
    | {"FeTaQA": 2003},
    "TFV": {"TabFact": 6845, "InfoTabs": 5400, "PubHealthTab": 1942},
    "T2T": {"ToTTo": 7700, "HiTab_t2t": 1584, "Rotowire": 334, "WikiBIO": 1000},
    **{task: {"WTQ": 1000} for task in ("TSD", "TCE", "TCL", "MCD", "RCE", "TR")},
    **{f"OOD_{task}": {"AIT-QA": 250} for task in ("TSD", "TCE", "TCL", "RCE")},
}
WORDS = {"FeTaQA": 23, "ToTTo": 17, "HiTab_t2t": 19, "Rotowire": 346, "WikiBIO": 96}
TABLE_COUNT = 23930
FORMATS = {"HTML": 780, "Markdown": 114, "Latex": 106}

Rows = list[list[str]]


def misread(rows: Rows, rng: random.Random) -> Rows:
    """A tenth of the cells garbled, and a few cells and rows lost."""

    def garbled(text: str) -> str:
        at = rng.randrange(len(text) + 1)
        return text[:at] + rng.choice("0lI8,") + text[at + 1 :] if rng.random() < 0.1 else text

    kept = [row for row in rows if rng.random() > 0.05] or rows
    kept = [[garbled(text) for text in row if rng.random() > 0.01] for row in kept]
    return [[text + "!" for text in kept[0]], *kept[1:]]


def table_code(rows: Rows, format: str) -> str:
    if format != "HTML":
        return recognition.write(Table.from_rows(rows), format.lower())
    head, *body = (f"<tr>{''.join(f'<td>{escape(text)}</td>' for text in row)}</tr>" for row in rows)
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def reply(task: str, name: str, rows: Rows, rng: random.Random) -> tuple[str, list]:
    """A reply in the task's shape, and its `answer_list`."""
    places = [(r, c, text) for r, row in enumerate(rows, 1) for c, text in enumerate(row, 1)]
    some = rng.choices(places, k=3)
    if name in WORDS:
        return " ".join(rng.choices(" ".join(text for *_, text in places).split(), k=WORDS[name])), []
    if task in ("TQA", "TFV"):
        answer = rng.choice(["entailed", "refuted"]) if task == "TFV" else some[0][2] or "0"
        answer = f"(B) {answer}" if name == "TabMCQ" else answer
        return f"The table shows it, so the answer is {json.dumps({'answer': [answer]})}.", [answer]
    if task == "TSD":
        size = [len(rows), len(rows[0])]
        return json.dumps({"row_number": str(size[0]), "column_number": str(size[1])}), [size]
    objects = {
        "TCE": [{"row_id": str(r), "column_id": str(c), "cell_value": text} for r, c, text in some],
        "TCL": [{"value": text, "location": (r, c)} for r, c, text in some],
        "MCD": [{"top-left": (r, c), "bottom-right": (r, c + 1)} for r, c, _ in some],
        "RCE": [
            {"row_id": str(some[0][0]), "cell_list": rows[some[0][0] - 1]},
            {"column_id": "1", "cell_list": [row[0] for row in rows if row]},
        ],
    }[task]
    return "\n".join(map(str, objects)), list(map(str, objects))


def items(tables: list[Rows], share: float, rng: random.Random) -> Iterator[tuple[dict, str]]:
    """Each gold record, with a prediction for it."""
    for task, sizes in SIZES.items():
        for name, size in sizes.items():
            for number in range(max(round(size * share), 1)):
                image = rng.randrange(max(round(TABLE_COUNT * share), 1))
                rows, (format,) = tables[image % len(tables)], rng.choices([*FORMATS], [*FORMATS.values()])
                if task == "TR":
                    output, listed, text = (
                        table_code(rows, format),
                        [],
                        table_code(misread(rows, rng), format),
                    )
                else:
                    output, listed = reply(kind := task.removeprefix("OOD_"), name, rows, rng)
                    text = output if rng.random() < 0.5 else reply(kind, name, misread(rows, rng), rng)[0]
                record = {
                    "item_id": f"{name}_{task}_{number}",
                    "image_id": f"table_{image}",
                    "task_type": task,
                }
                record |= {"dataset_name": name, "input": "A request. " * 25, "output": output}
                yield record | {"answer_list": listed, "original_query_type": format}, text


class Costs(Config):
    def rename(self, a: Tree, b: Tree) -> float:
        (tag, text), (other_tag, other_text) = a.name, b.name
        return 1 if tag != other_tag else Levenshtein.normalized_distance(text, other_text)


def for_apted(element: html.HtmlElement) -> Tree:
    return Tree((element.tag, element.text or ""), *map(for_apted, element))


def beside_apted(pairs: list[tuple[str, str]]) -> None:
    tables = [(html.fromstring(got), html.fromstring(true)) for got, true in pairs]
    start = time.process_time()
    ours = [teds(*map(tree_of_element, pair)) for pair in tables]
    middle = time.process_time()
    theirs = [
        1
        - APTED(*map(for_apted, pair), Costs()).compute_edit_distance()
        / max(len(t.xpath(".//*")) for t in pair)
        for pair in tables
    ]
    each = [1000 * seconds / len(pairs) for seconds in (middle - start, time.process_time() - middle)]
    gap = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
    print(f"TEDS on {len(pairs)} tables: gridsight {each[0]:.1f} ms a table, apted {each[1]:.0f} ms.")
    print(f"Largest difference between the two scores: {gap:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--share", type=float, default=1, help="of MMTab's size: 0.02 for a smoke run")
    options = parser.parse_args()
    tables = [gridsight.load(path).tables[0].rows() for path in sorted(options.tables.glob("*.html"))]
    made = list(items(tables, options.share, random.Random(0)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / GOLD).write_text(json.dumps([gold for gold, _ in made]))
        count = max(round(TABLE_COUNT * options.share), 1)
        true = [{"image_id": f"table_{n}", "table_rows": tables[n % len(tables)]} for n in range(count)]
        (folder / TABLES).write_text(json.dumps(true))
        lines = (json.dumps({"question_id": gold["item_id"], "text": text}) + "\n" for gold, text in made)
        (folder / "merge.jsonl").write_text("".join(lines))
        command = [GRIDSIGHT, "eval", "mmtab", folder, "--predictions", folder / "merge.jsonl"]
        seconds, megabytes = measure([*command, "-o", folder / "run"])
        page = (folder / "run" / "report.html").stat().st_size / 1e6
    recognised = [(text, gold["output"]) for gold, text in made if gold["task_type"] == "TR"]
    print(
        f"{len(made):,} predictions, {len(recognised):,} of them tables: {seconds:.1f} s, {megabytes:.0f} MB."
    )
    print(f"Report: {page:.1f} MB.")
    in_html = [pair for pair in recognised if pair[1].startswith("<table")]
    beside_apted(in_html[: max(round(40 * min(options.share, 1)), 2)])


if __name__ == "__main__":
    main()
