"""Load a workbook with number formats and sum a column, by gridsight and by pandas.read_excel.

openpyxl is the default engine of pandas. Its calamine engine, which reads no formats, runs if installed.

python benchmarks/workbook.py [--rows 100000]
"""

import argparse
import random
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from importlib.util import find_spec
from pathlib import Path

import xlsxwriter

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
    "pandas": {"imports": "import openpyxl", "frame": "pd.read_excel(sys.argv[1], engine='openpyxl')"},
    "gridsight": {
        "imports": "import gridsight.read.workbook.xlsx, gridsight.table.values.frame",
        "frame": "gridsight.read.load(sys.argv[1]).tables[0].to_frame()",
    },
}
if find_spec("python_calamine"):
    READERS["calamine"] = {"imports": "", "frame": "pd.read_excel(sys.argv[1], engine='calamine')"}


def write_orders(path: Path, rows: int) -> None:
    rng = random.Random(0)
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.set_column("D:D", 12, book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.set_column("F:F", 12, book.add_format({"num_format": "$#,##0.00"}))
        sheet.write_row(0, 0, ["Order", "Customer", "Region", "Day", "Quantity", "Amount"])
        for order in range(1, rows + 1):
            customer, region = f"c{rng.getrandbits(32):x}", rng.choice(["North", "South", "East", "West"])
            day = date(2024, 1, 1) + timedelta(rng.randrange(366))
            sheet.write_row(
                order, 0, [order, customer, region, day, rng.randint(1, 50), rng.uniform(-99, 999)]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "orders.xlsx"
        write_orders(path, rows)
        for name, reader in READERS.items():
            print(f"{name:10}", end="", flush=True)
            subprocess.run([sys.executable, "-c", PROGRAM.format(**reader), path], check=True)


if __name__ == "__main__":
    main()
