"""Do TableLLM's reference programs give the same in the sandbox as in plain Python?

    python benchmarks/references.py FOLDER [--limit N]

FOLDER holds the benchmark's self-created.jsonl and its tables. Each program is also run with no protection,
in a process and a folder of its own, so use only a copy of the benchmark that you trust.
"""

import argparse
import contextlib
import io
import json
import multiprocessing
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import pyplot
from PIL import Image

from gridsight import sandbox
from gridsight.sandbox.legible import make_legible
from gridsight.table import Table

NAMES = {"csv_path": "data.csv", "csv1_path": "data1.csv", "csv2_path": "data2.csv"}


def run_outside(code: str, files: dict[str, bytes]) -> dict:
    """What was printed, the last printed object, and each figure as it is and with legible labels."""
    printed, stdout, plain, legible = [None], io.StringIO(), [], []

    def record(*objects: object, **options: object) -> None:
        printed.extend(objects)
        print(*objects, **options)

    def show() -> None:
        """As when a person closes the windows."""
        for figure in map(pyplot.figure, pyplot.get_fignums()):
            if any(axes.has_data() for axes in figure.axes):
                plain.append(png(figure))
                make_legible(figure)
                legible.append(png(figure))
        pyplot.close("all")

    pyplot.show = show
    warnings.simplefilter("ignore")
    np.random.seed(0)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(stdout),
    ):
        for name, content in files.items():
            Path(name).write_bytes(content)
        try:
            exec(code, {"__name__": "__main__", "print": record})
        except Exception as error:
            return {"error": type(error).__name__}
    show()
    frame = printed[-1] if isinstance(printed[-1], pd.DataFrame) else None
    return {"stdout": stdout.getvalue(), "frame": frame, "plain": plain, "legible": legible}


def png(figure: pyplot.Figure) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png", bbox_inches="tight")
    return file.getvalue()


def same_pixels(sheet: bytes, pictures: list[bytes]) -> bool:
    whole, top = Image.open(io.BytesIO(sheet)).convert("RGB"), 0
    for picture in (Image.open(io.BytesIO(data)).convert("RGB") for data in pictures):
        if whole.crop((0, top, picture.width, top + picture.height)).tobytes() != picture.tobytes():
            return False
        top += picture.height
    return top == whole.height


def same_cells(table: Table, frame: pd.DataFrame) -> bool:
    """All rows, where the printed text shows only some. Columns before the frame's are its index."""
    if table.height - 1 != len(frame) or table.width < frame.shape[1]:
        return False
    for cells, (_, column) in zip(table.columns[table.width - frame.shape[1] :], frame.items(), strict=True):
        for text, value in zip(cells.to_pylist()[1:], column, strict=True):
            if isinstance(value, float) and not np.isnan(value):
                is_same = np.isclose(float(text or "nan"), value, rtol=1e-10, atol=0)
            else:
                is_same = text == ("" if pd.isna(value) is True else str(value).removesuffix(" 00:00:00"))
            if not is_same and not isinstance(value, list | tuple | np.ndarray):
                return False
    return True


def verdict(inside: sandbox.Outcome, outside: dict) -> str:
    if inside.error or "error" in outside:
        return (
            "the same error" if (inside.error or "").startswith(outside.get("error", "\0")) else "DIFFERENT"
        )
    if inside.stdout != outside["stdout"] or isinstance(inside.result, bytes) != bool(outside["plain"]):
        return "DIFFERENT"
    if isinstance(inside.result, bytes):
        if same_pixels(inside.result, outside["plain"]):
            return "the same chart"
        return (
            "the same chart, labels turned" if same_pixels(inside.result, outside["legible"]) else "DIFFERENT"
        )
    if isinstance(inside.result, Table) and outside["frame"] is not None:
        return "the same table" if same_cells(inside.result, outside["frame"]) else "DIFFERENT"
    return "the same printed values"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    matplotlib.use("agg")
    lines = (options.folder / "self-created.jsonl").read_text().splitlines()[: options.limit]
    verdicts: Counter[str] = Counter()
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for number, record in enumerate(map(json.loads, lines), 1):
            code, files = record["reference_code"], {}
            for key in NAMES.keys() & record.keys():
                code = code.replace(record[key], NAMES[key])
                files[NAMES[key]] = (options.folder / record[key]).read_bytes()
            inside, outside = sandbox.run(code, files=files), pool.apply(run_outside, (code, files))
            verdicts[found := verdict(inside, outside)] += 1
            if found == "DIFFERENT":
                print(f"Line {number} differs. Inside: {inside.error}. Outside: {outside.get('error')}.")
    for found, count in verdicts.most_common():
        print(f"{count:5}  {found}")


if __name__ == "__main__":
    main()
