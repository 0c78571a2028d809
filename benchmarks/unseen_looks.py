"""Screenshots of HTML tables in style sheets and fonts that the reader was never trained on.

python benchmarks/unseen_looks.py TABLES_DIR OUT_DIR [--count N] [--seed N]

The style sheets are written out here and share no code with `gridsight render`.
"""

import argparse
import random
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from gridsight.table import formats

FONTS = ["PT Serif", "Cabin", "Karla", "Fira Code", "Manrope", "Gentium Plus", "Caladea", "Oxygen-Sans"]
LOOKS = {
    "cards": "body{background:#eef1f6}table{border-collapse:separate;border-spacing:0 6px}"
    "td{background:#fff;padding:9px 16px;box-shadow:0 1px 2px #0002}"
    "th{color:#667;padding:4px 16px;text-align:left}",
    "console": "body{background:#0b1410;color:#5fe08a}"
    "td,th{padding:2px 14px;text-align:left;vertical-align:top;border-bottom:1px dashed #24583a}"
    "th{color:#f5e663}",
    "dashboard": "body{color:#1f2937}th{background:linear-gradient(#fdfdfd,#dde2e8);text-align:left}"
    "td,th{padding:10px 18px;border-bottom:1px solid #e5e7eb}table{box-shadow:0 2px 10px #0003}",
    "gazette": "body{background:#f6efdd;color:#332b20}table{border-top:4px double;border-bottom:2px solid}"
    "th{font-style:italic;border-bottom:1px solid}td{border-bottom:1px dotted #998}"
    "td,th{padding:3px 11px}",
    "ledger": "tr:nth-child(even){background:#dff0d8}td,th{padding:3px 9px;border-left:1px solid #c66}"
    "th{border-bottom:3px double #c66}td+td{text-align:right}",
    "midnight": "body{background:#1a1b3a;color:#dcdcf5}th{background:#5b3cc4;color:#fff}"
    "td,th{padding:7px 13px}tr:nth-child(odd) td{background:#262851}",
    "notes": "body{color:#37352f}"
    "td,th{border:1px solid #e9e9e7;padding:6px 9px;text-align:left;vertical-align:top}"
    "th{background:#f7f6f3;font-weight:500}",
    "oldweb": "body{background:#c8c8c8}table{border:3px outset #eee;border-collapse:separate}"
    "td,th{border:2px inset #eee;padding:3px}",
    "open": "td,th{padding:7px 20px;text-align:left;vertical-align:top}th{color:#b3261e}",
    "slides": "td,th{border:2px solid #fff;padding:6px 12px;text-align:center}"
    "th{background:#ed7d31;color:#fff}td{background:#fcece8}"
    "tr:nth-child(even) td{background:#f8d7cd}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    rng, sources = random.Random(options.seed), sorted(options.tables.glob("*.html"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        viewport = {"width": 1300, "height": 800}
        pages = [
            browser.new_page(viewport=viewport, device_scale_factor=n, offline=True) for n in (1, 1, 1.5, 2)
        ]
        for number, source in enumerate(rng.sample(sources, min(options.count, len(sources)))):
            table = formats.write(formats.parse(source.read_text(encoding="utf-8"), "html")[0], "html")
            look, page = list(LOOKS)[number % len(LOOKS)], rng.choice(pages)
            page.set_content(
                f"<!doctype html><style>body{{font:{rng.randint(13, 16)}px '{rng.choice(FONTS)}';margin:0}}"
                f"main{{display:inline-block;padding:14px}}table{{border-collapse:collapse}}{LOOKS[look]}</style>"
                f"<main>{table}</main>"
            )
            page.locator("main").screenshot(path=options.output / f"unseen-{look}-{number}.png")
            (options.output / f"unseen-{look}-{number}.html").write_text(table, encoding="utf-8")


if __name__ == "__main__":
    main()
