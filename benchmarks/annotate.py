"""Examples verified a second with an instant teacher, beside a fresh Python process for each program.

python benchmarks/annotate.py [--examples N] [--memory] [--smoke]

--memory prints the peak after a tenth of N examples and at the end: give it --examples 115000.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from measuring import GRIDSIGHT, measure

from gridsight.annotate import run, teacher
from gridsight.annotate.settings import Settings
from gridsight.machine import available_cpus
from gridsight.models import Reply
from gridsight.models.chat import Request
from gridsight.models.remote import RemoteModel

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
UNSOUND = "<reason>The expected answer is 7.</reason>\n<code>\nprint(7)\n</code>\n<answer>7</answer>"
SOUND_EVERY = 50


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


def week(request: str) -> int:
    return int(request.rpartition("In week ")[2].partition(",")[0])


def sound_teacher(program: str) -> ModelServer:
    def reply(request: dict) -> str:
        server.requests.clear()
        server.headers.clear()
        known = facts(week(request["messages"][-1]["content"]))
        code, total = program.format(**known), sum(known["units"])
        return f"<reason>Add the units.</reason>\n<code>\n{code}\n</code>\n<answer>{total}</answer>"

    server = ModelServer(reply)
    return server


def annotate(method: str, program: str, count: int) -> tuple[float, float]:
    """Seconds and peak MB of the whole command, which must keep every example."""
    with tempfile.TemporaryDirectory() as folder, sound_teacher(program) as server:
        examples, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        write_examples(examples, count)
        used = measure(
            [GRIDSIGHT, "annotate", examples, "-o", output, "--method", method, "--base-url", server.url]
        )
        with output.open() as file:
            if (kept := sum(1 for _ in file)) != count:
                sys.exit(f"Only {kept} of {count} sound examples were kept.")
    return used


def memory(count: int) -> None:
    def show_peak(when: str) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"Peak {when}: {peak / 1e6:.0f} MB", flush=True)

    class Thrifty(RemoteModel):
        def _reply(self, request: Request) -> Reply:
            if (number := week(request.messages[-1].text)) == count // 10:
                show_peak(f"after {number:,}")
            return Reply(UNSOUND, reply_tokens=20) if number % SOUND_EVERY else super()._reply(request)

    print(
        f"Each example gets a reply, which is saved, checked and written out. One in {SOUND_EVERY} comes over"
        " HTTP, runs in the sandbox and is kept. The others are made in this process, and are rejected for"
        " their reasoning before any program runs."
    )
    with tempfile.TemporaryDirectory() as folder, sound_teacher(PROGRAMS["vision", "plain"]) as server:
        examples, source = Path(folder, "in.jsonl"), teacher.Source(base_url=server.url)
        write_examples(examples, count)
        model = Thrifty(None, server.url, vision=False)
        # Not a Mock, which would keep a record of every call.
        with patch.object(teacher, "open_model", lambda *_, **__: model):
            done = run.annotate([examples], Path(folder, "out.jsonl"), Settings(retries=0), teacher=source)
    kept, rejected = done.report.kept, done.report.causes["cites_answer"]
    if (kept, kept + rejected) != (len(range(0, count, SOUND_EVERY)), count):
        sys.exit(f"Of {count} examples, {kept} were kept and {rejected} rejected for their reasoning.")
    show_peak(f"after all {count:,}, with {kept:,} kept and the files written")


def fresh_processes(count: int) -> float:
    """Programs a second, unconfined and with no check."""

    def run_one(number: int) -> None:
        subprocess.check_output([sys.executable, "-c", (FRAME + PANDAS).format(**facts(number))])

    start = time.perf_counter()
    with ThreadPoolExecutor(available_cpus()) as pool:
        list(pool.map(run_one, range(count)))
    return count / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--examples", type=int, default=1500)
    parser.add_argument("--memory", action="store_true", help="measure peak memory instead")
    parser.add_argument("--smoke", action="store_true", help="only check that the benchmark runs")
    options = parser.parse_args()
    count = 10 if options.smoke else options.examples
    if options.memory:
        memory(count)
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
