"""The font families that the reader trains on. Those of benchmarks/unseen_looks.py must stay out."""

import subprocess
from dataclasses import dataclass
from functools import cache, lru_cache

from PIL import ImageFont

#: Drawn most often: these, or their twins in shape, set most real tables.
COMMON = [
    "Liberation Sans", "Liberation Serif", "Carlito", "DejaVu Sans", "Roboto", "Open Sans", "Inter",
    "Noto Sans", "Nimbus Sans", "Nimbus Roman", "Latin Modern Roman", "PT Sans", "Clear Sans",
    "Noto Sans CJK SC",
]  # fmt: skip
OTHERS = [
    "Andika", "Anonymous Pro", "B612", "Baskervald ADF Std", "C059", "CMU Bright", "CMU Concrete",
    "CMU Sans Serif", "CMU Serif", "CMU Typewriter Text", "Cantarell", "Charis SIL", "Comic Neue",
    "DejaVu Sans Mono", "DejaVu Serif", "EB Garamond", "FreeMono", "FreeSans", "FreeSerif", "Gillius ADF",
    "Go", "Go Mono", "Hack", "Inconsolata", "JetBrains Mono", "League Spartan", "Liberation Mono",
    "Liberation Sans Narrow", "Linux Biolinum O", "Linux Libertine O", "M PLUS 1", "Nimbus Mono PS",
    "Nimbus Sans Narrow", "Noto Serif", "Open Sans Condensed", "P052", "PT Mono", "PT Sans Narrow",
    "Quicksand", "Roboto Condensed", "Roboto Slab", "STIX", "TeX Gyre Heros Cn", "URW Bookman",
    "URW Gothic", "Verana Sans", "Vollkorn", "Averia Sans GWF", "Dosis", "Ikarius ADF Std", "NanumGothic",
    "NanumBarunGothic", "Old Standard TT", "Play", "Routed Gothic", "Switzera ADF", "Tribun ADF Std", "Tuffy",
    "Universalis ADF Std", "WenQuanYi Micro Hei", "Yrsa", "mononoki",
]  # fmt: skip
TRAINING = COMMON * 4 + OTHERS
#: Pictures in FontAwesome. Those that look like a letter or a sign are left out.
ICONS = [
    chr(0xF000 + code)
    for first, last in [(2, 4), (6, 11), (0x13, 0x1D), (0x21, 0x2E), (0x36, 0x3E), (0x55, 0x5A), (0x6A, 0x6E),
                        (0x70, 0x76), (0x79, 0x7C), (0x83, 0x8B), (0xAC, 0xAE), (0xC0, 0xC7), (0xE0, 0xE0)]
    for code in range(first, last + 1)
]  # fmt: skip


@dataclass(frozen=True)
class Face:
    path: str
    index: int
    is_regular: bool
    characters: frozenset[int]

    def at(self, size: int, shaped: bool = False) -> ImageFont.FreeTypeFont:
        return _sized(self.path, self.index, size, shaped)

    def covers(self, text: str) -> bool:
        return self.characters.issuperset(map(ord, text))


@cache
def faces(family: str) -> list[Face]:
    fields = "%{file}|%{index}|%{weight}|%{slant}|%{charset}\n"
    listing = subprocess.run(["fc-list", "-f", fields, family], capture_output=True, text=True, check=True)
    found = []
    for line in sorted(listing.stdout.splitlines()):
        path, index, weight, slant, charset = line.split("|")
        if path.endswith((".ttf", ".otf", ".ttc")) and weight.isdigit() and 45 <= int(weight) <= 205:
            bounds = [[int(code, 16) for code in part.split("-")] for part in charset.split()]
            characters = frozenset(code for ends in bounds for code in range(ends[0], ends[-1] + 1))
            found.append(Face(path, int(index), slant == "0" and int(weight) <= 100, characters))
    if not found:
        raise SystemExit(f"The font {family} is missing. Install the packages in font-packages.txt.")
    return found


@lru_cache(6000)
def _sized(path: str, index: int, size: int, shaped: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, index, layout_engine=None if shaped else ImageFont.Layout.BASIC)
