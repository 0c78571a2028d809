"""Examples verified a second with an instant teacher, beside a fresh Python process for each program.

python benchmarks/annotate.py [--examples N] [--memory] [--smoke]

--memory runs a tenth of N examples and then all N, and prints the peaks: give it --examples 115000.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import GRIDSIGHT, measure

from gridsight.machine import available_cpus

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from model_server import ModelServer  # noqa: E402

FRAME = "import pandas as pd\ndf = pd.DataFrame({{'Shop': {shops}, 'Units': {units}}})\n"
PANDAS = "print(df[df['Units'] > {least}]['Units'].sum())"
PROGRAMS = {
    ("vision", "plain"): "units = {units}\nprint(sum(count for count in units if count > {least}))",
    ("vision", "pandas"): FRAME + PANDAS,
    ("grounded", "pandas"): PANDAS,
}


def facts(number: int) -> dict:
    """Each example has a table of its own, so that nothing is answered from a cache."""
    draw = random.Random(number)
    units, least = draw.sample(range(100, 999), 12), draw.randrange(50, 99)
    return {"shops": [f"Shop {letter}" for letter in "ABCDEFGHIJKL"], "units": units, "least": least}


def write_examples(path: Path, count: int) -> None:
    with path.open("w") as file:
        for number in range(count):
            shops, units, least = facts(number).values()
            rows = "".join(f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in zip(shops, units, strict=True))
            example = {
                "id": str(number),
                "image": str(ROOT / "examples" / "squad.png"),
                "table": f"<table><tr><th>Shop</th><th>Units</th></tr>{rows}</table>",
                "question": f"In week {number}, how many units came from shops that sold over {least}?",
                "answers": [str(sum(units))],
            }
            file.write(json.dumps(example) + "\n")


def annotate(method: str, program: str, count: int) -> tuple[float, float]:
    """Seconds and peak MB of the whole command, which must keep every example."""

    def reply(request: dict) -> str:
        server.requests.clear()
        server.headers.clear()
        known = facts(int(re.findall(r"In week (\d+)", request["messages"][-1]["content"])[0]))
        code, total = program.format(**known), sum(known["units"])
        return f"<reason>Add the units.</reason>\n<code>\n{code}\n</code>\n<answer>{total}</answer>"

    with tempfile.TemporaryDirectory() as folder, ModelServer(reply) as server:
        examples, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        write_examples(examples, count)
        used = measure(
            [GRIDSIGHT, "annotate", examples, "-o", output, "--method", method, "--base-url", server.url]
        )
        with output.open() as file:
            if (kept := sum(1 for _ in file)) != count:
                sys.exit(f"Only {kept} of {count} sound examples were kept.")
    return used


def fresh_processes(count: int) -> float:
    """Programs a second, unconfined and with no check."""

    def run(number: int) -> None:
        subprocess.check_output([sys.executable, "-c", (FRAME + PANDAS).format(**facts(number))])

    start = time.perf_counter()
    with ThreadPoolExecutor(available_cpus()) as pool:
        list(pool.map(run, range(count)))
    return count / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--examples", type=int, default=1500)
    parser.add_argument("--memory", action="store_true", help="compare peak memory at two sizes instead")
    parser.add_argument("--smoke", action="store_true", help="only check that the benchmark runs")
    options = parser.parse_args()
    count = 10 if options.smoke else options.examples
    if options.memory:
        for size in (count // 10, count):
            seconds, peak = annotate("vision", PROGRAMS["vision", "plain"], size)
            print(f"{size:,} examples: {seconds:.0f} s, {peak:.0f} MB", flush=True)
        return
    fresh = fresh_processes(2 if options.smoke else 30)
    print(f"A fresh process for each pandas program: {fresh:.1f} a second\n")
    print(
        "| student | program | verified a second | times the fresh process | peak MB |\n" + "| --- " * 5 + "|"
    )
    for (method, kind), program in PROGRAMS.items():
        seconds, peak = annotate(method, program, count)
        ratio = f"{count / seconds / fresh:.1f}x" if kind == "pandas" else ""
        print(f"| {method} | {kind} | {count / seconds:.1f} | {ratio} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
