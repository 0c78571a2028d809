"""`gridsight read` beside pdfplumber and Camelot: mean TEDS, seconds and peak memory, start-up included.

python benchmarks/pdf.py FOLDER [--peers PYTHON] [--flavours lattice ...] [--limit N]

FOLDER holds NAME.pdf beside NAME.html, its true tables. A missed or invented table scores 0.
PYTHON is another environment, with pdfplumber and camelot-py. The peers run with their default settings,
in one process; gridsight uses every core unless the command is pinned to one with taskset.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import GRIDSIGHT, measure

from gridsight.eval.tables import grade_tables, tables_in

PDFPLUMBER = """
import pdfplumber
def read(path):
    with pdfplumber.open(path) as file:
        return [table for page in file.pages for table in page.extract_tables()]
"""
CAMELOT = """
import camelot
def read(path):
    return [table.data for table in camelot.read_pdf(path, pages="all", flavor={flavour!r})]
"""
EACH_FILE = """
import html, pathlib, sys
for path in sys.argv[2:]:
    try:
        tables = read(path)
    except Exception:
        tables = []
    rows = [["".join(f"<td>{html.escape(text or '')}</td>" for text in row) for row in t] for t in tables]
    page = "".join(f"<table><tr>{'</tr><tr>'.join(own)}</tr></table>" for own in rows)
    pathlib.Path(sys.argv[1], pathlib.Path(path).stem + ".html").write_text(page, encoding="utf-8")
"""


def scored(files: list[Path], output: Path) -> tuple[float, int]:
    """The mean TEDS in percent, and how many tables were read."""
    total, count, found = 0.0, 0.0, 0
    for file in files:
        read, true = (
            tables_in(path.read_text(encoding="utf-8"), "html") if path.exists() else []
            for path in (output / f"{file.stem}.html", file.with_suffix(".html"))
        )
        points, tables = grade_tables(read, true).corrected["teds"]
        total, count, found = total + points, count + tables, found + len(read)
    return 100 * total / count, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers")
    parser.add_argument(
        "--flavours", nargs="+", default=["lattice"], help="Camelot's; lattice is its default"
    )
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.pdf"))[: options.limit]
    peers = {"pdfplumber": PDFPLUMBER} | {f"Camelot {f}": CAMELOT.format(flavour=f) for f in options.flavours}
    print(f"{f'{len(files)} files':18}{'tables':>7}{'TEDS':>7}{'seconds':>9}{'ratio':>7}{'peak MB':>9}")
    ours = 0.0
    for reader in ["gridsight", *(peers if options.peers else ())]:
        with tempfile.TemporaryDirectory() as output:
            if reader in peers:
                command = [options.peers, "-c", peers[reader] + EACH_FILE, output, *files]
            else:
                command = [GRIDSIGHT, "read", "--to", "html", "-o", f"{output}/", *files]
            seconds, peak = measure(command, check=reader in peers)
            teds, found = scored(files, Path(output))
        if not found:
            sys.exit(f"{reader} read nothing at all. Check its installation.")
        ours = ours or seconds
        print(f"{reader:18}{found:7}{teds:7.1f}{seconds:9.1f}{seconds / ours:7.1f}{peak:9.0f}", flush=True)


if __name__ == "__main__":
    main()
