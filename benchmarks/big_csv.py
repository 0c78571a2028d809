"""Load a big CSV and sum a column, by gridsight and by plain pandas, each in a process of its own.

python benchmarks/big_csv.py [--rows 1000000]
"""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """
import resource, sys, time
start = time.perf_counter()
import pandas as pd
{imports}
wall, cpu = time.perf_counter(), time.process_time()
total = {frame}["Amount"].sum()
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
whole = time.perf_counter() - start
print(f"{{wall:.2f}} s ({{cpu:.2f}} s of CPU), {{whole:.2f}} s with imports, {{peak}} MB, sum {{total:.2f}}")
"""
READERS = {
    "pandas": {"imports": "", "frame": 'pd.read_csv(sys.argv[1], parse_dates=["Day"])'},
    "gridsight": {
        "imports": "import bs4, gridsight.read, gridsight.table.formats.csv, gridsight.table.values.frame",
        "frame": "gridsight.read.load(sys.argv[1]).tables[0].to_frame()",
    },
}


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


def run(readers: dict[str, dict[str, str]], path: Path) -> None:
    for name, reader in readers.items():
        print(f"{name:10}", end="", flush=True)
        subprocess.run([sys.executable, "-c", PROGRAM.format(**reader), path], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "orders.csv"
        write_orders(path, rows)
        run(READERS, path)


if __name__ == "__main__":
    main()
