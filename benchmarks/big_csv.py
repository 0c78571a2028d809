"""Answer one question about a big CSV, by `gridsight ask` and by a plain pandas script, each a new process.

The model is scripted, so its time is left out. Memory is the peak over all processes together (Linux).

python benchmarks/big_csv.py [--rows 1000000] [--runs 3]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from measuring import GRIDSIGHT

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from model_server import ModelServer

PROGRAM = 'print(round(df["Amount"].sum(), 2))'
SCRIPT = f'import sys, pandas\ndf = pandas.read_csv(sys.argv[1], parse_dates=["Day"])\n{PROGRAM}'


def write_orders(path: Path, rows: int) -> None:
    rng = random.Random(0)
    with path.open("w") as file:
        file.write("Order,Customer,Region,Day,Quantity,Amount\n")
        for order in range(1, rows + 1):
            region = rng.choice(["North", "South", "East", "West"])
            day = f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            customer = f"c{rng.getrandbits(32):x}"
            file.write(
                f"{order},{customer},{region},{day},{rng.randint(1, 50)},{rng.uniform(-99, 999):.2f}\n"
            )


def timed(command: list[str | Path]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


def peak_megabytes(command: list[str | Path]) -> float:
    """From a run of its own, since watching slows it. A page that processes share is counted once."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in [process, *process.children(True)]))
        time.sleep(0.01)
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ModelServer(f"```python\n{PROGRAM}\n```") as server:
        path = Path(folder) / "orders.csv"
        write_orders(path, options.rows)
        plain = [sys.executable, "-c", SCRIPT, path]
        ask = [GRIDSIGHT, "ask", "What is the total Amount?", path, "--base-url", server.url, "--json"]
        # Both run from bytecode, as after a usual install. An editable or --no-compile one has none.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder) / "bytecode")
        for command in (plain, ask):
            timed(command)
        runs = [(timed(plain), timed(ask)) for _ in range(options.runs)]
        megabytes = [peak_megabytes(command) for command in (plain, ask)]
    for (_, expected), (_, output) in runs:
        if [float(value) for value in json.loads(output)["answer"]] != [float(expected)]:
            sys.exit(f"gridsight answered {json.loads(output)['answer']}, and pandas {expected}")
    seconds = [median(run[i][0] for run in runs) for i in range(2)]
    for name, wall, memory in zip(("pandas", "gridsight"), seconds, megabytes, strict=True):
        print(f"{name:10}{wall:6.2f} s{memory:6.0f} MB")
    print(f"{'ratio':10}{seconds[1] / seconds[0]:6.1f} x{megabytes[1] / megabytes[0]:6.1f} x")


if __name__ == "__main__":
    main()
