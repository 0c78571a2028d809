"""Build the everyday questions: compute their gold, draw their tables, and write a JSONL file of each half.

    python benchmarks/everyday/build.py everyday/
    gridsight eval questions everyday/held-out.jsonl -o runs/everyday

The set is model-labelled: a language model made up the tables, and wrote the questions and the expressions
that give their gold. Tune on `tune.txt`, and leave `held-out.txt` unread.

In those files, `# name: title` opens a table, and `=` in a Total row is the column's sum. A second header
row repeats the first cell, and equal neighbours in a header are merged. After a blank line come the
questions, as `kind :: question :: expression`. An expression sees `df` (the rows without the Total, indexed
by the first column, with numbers as numbers), `text` (the same as written) and `FUNCTIONS`. It gives `[]`
where the table holds no answer. Gold uses none of gridsight's own code, so that it shares none of its faults.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gridsight.render.run import render_folder
from gridsight.render.studio import Style
from gridsight.table import Cell, Table
from gridsight.tasks import read_examples

HALVES = ("tune", "held-out")
NUMBER = re.compile(r"(-?)([$£€]?)(\d[\d,]*(?:\.(\d+))?)(?:%| (?:GB|kg|h|min|m²))?")


def top(values: pd.Series, place: int = 1) -> str:
    """The label of the highest value, or of the one in that place. A tie would make the question unfair."""
    [label] = values.index[values == values.sort_values().iloc[-place]]
    return label


def percent(ratio: float) -> str:
    return f"{ratio:.1%}"


FUNCTIONS = {
    "top": top,
    "bottom": lambda values: top(values, len(values)),
    "percent": percent,
    "growth": lambda before, after: percent(after / before - 1),
    "day": lambda texts: pd.to_datetime(texts, format="mixed"),
}


def typed(texts: pd.Series) -> pd.Series:
    found = [NUMBER.fullmatch(text) for text in texts]
    if not all(found):
        return texts
    return pd.Series([float(match[1] + match[3].replace(",", "")) for match in found], texts.index)


def total(texts: pd.Series) -> str:
    """A column's sum, written like its first cell."""
    _, currency, _, decimals = NUMBER.fullmatch(texts.iloc[0]).groups("")
    return f"{currency}{typed(texts).sum():,.{len(decimals)}f}"


def gold(value: Any) -> list[str]:
    if pd.api.types.is_list_like(value):
        return [text for item in value for text in gold(item)]
    if isinstance(value, bool | np.bool_):
        return ["yes" if value else "no"]
    if isinstance(value, str):
        return [value]
    return [f"{value:.0f}" if abs(value - round(value)) < 1e-9 else f"{value:.2f}"]


def as_table(header: list[list[str]], body: list[list[str]], title: str) -> Table:
    cells, column = [Cell(header[0][0], 1, 1, row_span=len(header))], 2
    for name, run in groupby(header[0][1:]):
        cells.append(Cell(name, 1, column, column_span=len(list(run))))
        column += cells[-1].column_span
    for row, texts in enumerate(header[1:] + body, 2):
        cells += [Cell(text, row, n) for n, text in enumerate(texts, 1) if n > 1 or row > len(header)]
    return Table.from_cells(cells, len(header), title)


def examples(half: str) -> Iterator[dict[str, Any]]:
    source = Path(__file__).with_name(f"{half}.txt").read_text(encoding="utf-8")
    for block in re.split(r"(?m)^# ", source)[1:]:
        (heading, *lines), questions = (part.splitlines() for part in block.strip().split("\n\n"))
        name, _, title = heading.partition(": ")
        rows = [line.split("|") for line in lines]
        depth = 2 if rows[1][0] == rows[0][0] else 1
        header, body = rows[:depth], rows[depth:]
        names = [" ".join(dict.fromkeys(parts)) for parts in zip(*header, strict=True)]
        text = pd.DataFrame([row for row in body if row[0] != "Total"], columns=names)
        text.index = list(text[names[0]])
        body = [
            [total(text[n]) if cell == "=" else cell for n, cell in zip(names, row, strict=True)]
            for row in body
        ]
        scope = {"df": text.apply(typed), "text": text, **FUNCTIONS}
        for number, line in enumerate(questions, 1):
            kind, question, expression = line.split(" :: ")
            answers = gold(eval(expression, scope))
            assert bool(answers) == (kind != "unanswerable"), line
            yield {
                "id": f"{name}-{number}",
                "benchmark": "everyday",
                "kind": kind,
                "table": as_table(header, body, title).to_html(),
                "question": question,
                "answers": answers,
                "split": "validation" if half == "tune" else "test",
                "labels": "model-labelled",
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="Another seed gives other looks.")
    arguments = parser.parse_args()
    halves = {half: list(examples(half)) for half in HALVES}
    kinds, other_kinds = (Counter(record["kind"] for record in records) for records in halves.values())
    assert kinds == other_kinds, "The halves must have the same mix of kinds."
    for half, records in halves.items():
        folder, output = arguments.folder / half, arguments.folder / f"{half}.jsonl"
        folder.mkdir(parents=True, exist_ok=True)
        undrawn = folder / "questions.jsonl"
        undrawn.write_text("".join(json.dumps(record) + "\n" for record in records))
        batch = render_folder([undrawn], folder, Style(arguments.seed), workers=1).batch
        batch.raise_for_failures()
        drawn = [example for example in read_examples(batch.output) if example.benchmark]
        output.write_text("".join(example.to_line(output) for example in drawn), encoding="utf-8")
        print(f"{output}: {len(drawn)} questions on {len({example.image for example in drawn})} tables")
    print("In each:", ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()))


if __name__ == "__main__":
    main()
