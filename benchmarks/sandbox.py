"""Programs a second in the sandbox, beside a fresh and unconfined Python process for each.

python benchmarks/sandbox.py [--threads N] [--smoke]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from gridsight import sandbox

LOAD = "import pandas as pd\ndf = pd.read_csv('data.csv')\n"
PROGRAMS = {
    "plain": "print(sum(n * n for n in range(1000)))",
    "pandas": LOAD + "print(df[df['Units'] > 10].groupby('Shop')['Price'].mean().idxmax())",
    "chart": LOAD
    + "import matplotlib.pyplot as plt\n"
    + "df.groupby('Shop')['Units'].sum().plot.bar(title='Units')\nplt.savefig('chart.png')",
}


def sales() -> bytes:
    draw = random.Random(0)
    rows = (f"{draw.choice('ABCDEFGH')},{draw.randrange(50)},{draw.uniform(1, 99):.2f}" for _ in range(200))
    return "\n".join(["Shop,Units,Price", *rows]).encode()


def in_fresh_process(code: str, data: bytes) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data.csv").write_bytes(data)
        return subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True)


def in_sandbox(code: str, data: bytes) -> str:
    outcome = sandbox.run(code, files={"data.csv": data})
    if outcome.result is None:
        sys.exit(f"The sandbox gave no result: {outcome.error}")
    return outcome.stdout


def rate(job: Callable[[], str], seconds: float, threads: int) -> float:
    def repeat(_: int) -> float:
        start, count = time.perf_counter(), 0
        while not count or time.perf_counter() - start < seconds:
            job()
            count += 1
        return count / (time.perf_counter() - start)

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(repeat, range(threads)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--threads", type=int, default=1, help="callers at once, on both sides")
    parser.add_argument("--smoke", action="store_true", help="only check that the benchmark runs")
    options = parser.parse_args()
    seconds, data = 0.3 if options.smoke else 8, sales()

    start = time.perf_counter()
    in_sandbox("1", data)
    print(f"First program, with the server's start: {time.perf_counter() - start:.2f} s\n")
    print("| program | fresh process, a second | sandbox, a second | ratio |\n| --- | --- | --- | --- |")
    for name, code in PROGRAMS.items():
        ways = [partial(way, code, data) for way in (in_fresh_process, in_sandbox)]
        if ways[0]() != ways[1]():
            sys.exit(f"The two ways print different things for the {name} program.")
        fresh, warm = (rate(way, seconds, options.threads) for way in ways)
        print(f"| {name} | {fresh:.1f} | {warm:.1f} | {warm / fresh:.1f}x |")


if __name__ == "__main__":
    main()
