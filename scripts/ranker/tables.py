"""Made-up tables, from the kinds in tables.txt, with the words that people use for their columns."""

import random
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

from gridsight.table import Table
from gridsight.table.values import parse_number

FIRST = (
    "Amara Boris Carmen Dev Elif Farid Greta Hugo Isla Jonas Keiko Liam Mona Nils Odile "
    "Pavel Rosa Tariq Uma Wen"
)
LAST = (
    "Abara Brandt Cruz Dalton Engel Fontaine Gupta Haddad Ivanov Jansen Kowal Larsen Mbeki "
    "Nolan Ortiz Quinn Sato"
)
WORDS = (
    "Amber Briar Cedar Dune Ember Falcon Garnet Heron Indigo Juniper Kestrel Linden Marble Nimbus Onyx Pebble"
)
NAMES = {
    "cities": "Lisbon, Nairobi, Osaka, Denver, Krakow, Lima, Perth, Quebec, Seville, Turin, New "
    "Delhi, San Diego",
    "countries": "Brazil, Canada, Egypt, France, Germany, India, Japan, Kenya, Mexico, Norway, Spain, "
    "South Korea",
    "goods": "desk lamp, tea towel, garden hose, stapler, frying pan, yoga mat, bath mat, jigsaw, "
    "notebook, kettle, "
    "box of chalk, blue mug, red mug, walnut bread, green olives, paper clip",
    "accounts": "Net sales, Cost of goods sold, Research and development, Interest expense, Income "
    "tax, Net income, "
    "Depreciation and amortization, Accounts receivable, Inventories, Other current "
    "assets, Other income, Goodwill, "
    "Long-term debt, Deferred revenue, Total assets, Operating expenses, Cash and cash "
    "equivalents, Average price",
}
CALENDAR = {
    "months": "January February March April May June July August September October November December",
    "days": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
}
COMPOUNDS = {
    "people": (FIRST, LAST),
    "first names": (FIRST,),
    "towns": (WORDS, "Point Ridge Falls Cross"),
    "clubs": (WORDS, "United Rovers City Athletic Wolves"),
    "firms": (WORDS, "Ltd Group Trading Foods Works"),
    "titles": ("The A Last Silent Broken", WORDS, "Road Summer Letter Garden"),
    "models": (WORDS, "GT 300 Sport X5 Tourer"),
    "streets": ("4 12 27 63 108", WORDS, "Street Lane Avenue"),
}


@dataclass
class Column:
    name: str
    cells: list[str]
    synonyms: list[str] = field(default_factory=list)
    verbs: list[str] = field(default_factory=list)
    #: Adjectives by slot: high, low, more and less.
    adjectives: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Made:
    families: set[str]
    things: list[str]
    columns: list[Column]
    table: Table


def kinds() -> list[list[list[str]]]:
    text = Path(__file__).with_name("tables.txt").read_text(encoding="utf-8")
    blocks = text.strip().split("\n\n")[1:]
    return [[[part.strip() for part in line.split(":")] for line in block.splitlines()] for block in blocks]


def make(kind: list[list[str]], rng: random.Random) -> Made:
    (family, things), *lines = kind
    height = rng.randint(6, 16) if family == "records" else rng.randint(4, 7)
    if family == "periods":
        year, prefix = rng.randint(2008, 2022), rng.choice(["", "", "", "FY", "Year ended June 30, "])
        names = [f"{prefix}{year + i}" for i in range(rng.choice([2, 2, 3, 4]))]
        names = rng.choice([names, names, names, ["Q1", "Q2", "Q3", "Q4"]])
        lines = [lines[0], *([name.replace(",", ""), lines[1][1]] for name in names)]
    elif family not in ("split", "parts") and len(lines) > 2:
        kept = rng.sample(range(1, len(lines)), rng.randint(1 if family == "series" else 3, len(lines) - 1))
        lines = [lines[0], *(lines[i] for i in (sorted(kept) if rng.random() < 0.7 else kept))]
    columns = [_column(line, height, rng, is_label=not place) for place, line in enumerate(lines)]
    if family == "parts":
        sums = (sum(int(cell) for cell in row) for row in zip(*(c.cells for c in columns[1:-1]), strict=True))
        columns[-1].cells = list(map(str, sums))
    shown = columns[:]
    if family == "periods" and rng.random() < 0.5:
        shown[1:] = shown[:0:-1]
    if family == "records" and rng.random() < 0.15:
        shown[:2] = shown[1::-1]
    rows = [list(row) for row in zip(*(column.cells for column in shown), strict=False)]
    if family in ("split", "parts", "periods") and rng.random() < 0.4:
        sums = (sum(parse_number(row[i]) for row in rows) for i in range(1, len(shown)))
        rows.append(["Total", *(f"{total:,.0f}" for total in sums)])
    header = [[column.name for column in shown]] * (family != "prices" or rng.random() < 0.4)
    families = {family, *["series_alone"] * (family == "series" and len(columns) == 2)}
    families |= {"two_periods"} if family == "periods" and len(columns) == 3 else set()
    return Made(families, things.split(), columns, Table.from_rows(header + rows, len(header)))


def _column(line: list[str], height: int, rng: random.Random, is_label: bool) -> Column:
    names, values, synonyms, verbs, extremes, comparisons = line + [""] * (6 - len(line))
    adjectives = {}
    for slots, words in ((("high", "low"), extremes), (("more", "less"), comparisons)):
        adjectives |= dict(zip(slots, map(_listed, words.split(" / ")), strict=True)) if words else {}
    name = rng.choice(names.split(",")).strip()
    return Column(name, _cells(values, height, rng, is_label), _listed(synonyms), _listed(verbs), adjectives)


def _listed(words: str) -> list[str]:
    return words.split(", ") if words else []


def _cells(values: str, height: int, rng: random.Random, is_label: bool) -> list[str]:
    if values in CALENDAR:
        return CALENDAR[values].split()[: max(height, 5)]
    source = values.removeprefix("few ")
    if source in COMPOUNDS or source in NAMES or ", " in source:
        if source in COMPOUNDS:
            parts = [(rng.sample(words.split(), len(words.split())) * 6)[:16] for words in COMPOUNDS[source]]
            pool = list(dict.fromkeys(" ".join(words) for words in zip(*parts, strict=True)))
        else:
            pool = NAMES.get(source, source).split(", ")
        rng.shuffle(pool)
        return (
            pool[:height]
            if is_label or source == "towns"
            else rng.choices(pool[: rng.randint(3, 5)], k=height)
        )
    name, *limits = values.split()
    numbers = [rng.uniform(*map(float, limits or (0, 1))) for _ in range(height)]
    start = date(rng.randint(1995, 2024), rng.randint(1, 9), 1)
    day_form, days = rng.choice(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y"]), rng.choice([100, 100, 2500])
    clock, prefix = rng.choice(["%H:%M", "%I:%M %p"]), rng.choice(["A-", "ORD", "#", "TX ", "B"])
    sign = rng.choice(["$", "$", "€", "£", ""])
    writers = {
        "whole": lambda i, x: f"{x:,.0f}" if x > 2100 else f"{x:.0f}",
        "decimal": lambda i, x: f"{x:.1f}",
        "percent": lambda i, x: f"{x:.0f}%",
        "money": lambda i, x: f"{sign}{x:,.0f}",
        "cents": lambda i, x: f"{sign}{x:,.2f}",
        "durations": lambda i, x: f"{x // 60:.0f}:{int(x % 60):02}",
        "dates": lambda i, x: (start + timedelta(x * days)).strftime(day_form),
        "times": lambda i, x: (datetime(2000, 1, 1, 6) + timedelta(minutes=5 * int(x * 190))).strftime(clock),
        "codes": lambda i, x: f"{prefix}{start.year % 900 + 100 + 3 * i}",
        "years": lambda i, x: str(start.year + i),
        "ranks": lambda i, x: str(i + 1),
        "counting": lambda i, x: str(i + start.month % 2),
        "leaves": lambda i, x: " ".join(sorted(rng.choices("0123456789", k=int(x * 7)))),
    }
    return [writers[name](i, x) for i, x in enumerate(numbers)]
