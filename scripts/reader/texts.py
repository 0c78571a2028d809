"""What the recogniser is shown, and the label that it should give for it."""

import json
import random
import re
import string
import unicodedata
from pathlib import Path

from faker import Faker

from gridsight.read.image.lines import UNKNOWN
from gridsight.table import Table
from gridsight.table.formats import parse

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
ACCENTED = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþāăąćčďđēėęěğīľłńňōőœřśşšţťūůűźżž"
SYMBOLS = "—•·×÷±≤≥≈≠°†‡§€£¥¢₹©®™½¼¾‰←→↑↓✓✗★«»¿¡µαβγδΔελπσχΩ"
#: Class 0 is CTC's blank.
ALPHABET = (
    f"\0{UNKNOWN} {string.digits}{string.ascii_letters}{string.punctuation}"
    f"{ACCENTED}{ACCENTED.upper()}ßıİ{SUPERSCRIPTS}{SYMBOLS}"
)
# Glyphs that pixels cannot tell apart share a class, so that doubt means a doubt worth showing.
_FOLD = str.maketrans(
    dict(zip("‐‑‒–−‘’′“”″μ⁄ºșțȘȚ✔✘∗\xa0", "-----'''\"\"\"µ/°şţŞŢ✓✗* ", strict=True)) | {"…": "...", "Đ": "Ð"}
)
# Every glyph is labelled by its own shape. One label for a whole foreign word would teach the network
# to pass over the letters that look Latin, and it would then drop them from Latin words too.
_LOOKALIKES = str.maketrans("аеорсухіАВЕКМНОРСТХІЗΑΒΕΖΗΙΚΜΝΟΡΤΥΧον", "aeopcyxiABEKMHOPCTXI3ABEZHIKMNOPTYXov")
_UPSIDE_DOWN = dict(
    zip("osxzlnupdbqHINOSXZ0869 -/:()+%$=,.'", "osxzlundpqbHINOSXZ0896 -/:)(+%$='·,", strict=True)
)

LATIN_LOCALES = "en_US en_GB de_DE fr_FR es_ES pt_BR it_IT pl_PL cs_CZ sv_SE no_NO tr_TR hu_HU ro_RO hr_HR"
FOREIGN_FONTS = {
    "ru_RU": ["Liberation Sans", "Liberation Serif", "DejaVu Sans", "Roboto", "Open Sans"],
    "uk_UA": ["Carlito", "Noto Serif", "Inter", "PT Sans"],
    "el_GR": ["Liberation Sans", "DejaVu Serif", "Noto Sans"],
    "zh_CN": ["Noto Sans CJK SC", "Noto Serif CJK SC"],
    "zh_TW": ["Noto Sans CJK TC"],
    "ja_JP": ["Noto Sans CJK JP", "Noto Serif CJK JP"],
    "ko_KR": ["Noto Sans CJK KR"],
    "ar_AA": ["Noto Sans Arabic", "Noto Naskh Arabic", "DejaVu Sans"],
    "he_IL": ["Noto Sans Hebrew", "Liberation Sans"],
    "th_TH": ["Noto Sans Thai", "Noto Looped Thai"],
    "hi_IN": ["Noto Sans Devanagari"],
    "ta_IN": ["Noto Sans Tamil"],
    "hy_AM": ["DejaVu Sans"],
    "ka_GE": ["DejaVu Sans"],
}


def label(text: str) -> str:
    glyphs = " ".join(text.translate(_FOLD).translate(_LOOKALIKES).split())
    return "".join(
        c if c in ALPHABET else UNKNOWN for c in glyphs if unicodedata.category(c) not in ("Mn", "Cf")
    )


def upside_down(text: str) -> str:
    return "".join(_UPSIDE_DOWN.get(character, UNKNOWN) for character in reversed(text))


def corpus_tables(path: Path | None) -> list[Table]:
    """The tables of a JSONL file whose records have an `html` field."""
    lines = path.read_text().splitlines() if path else []
    return [table for line in lines for table in parse(json.loads(line)["html"], "html")[:1]]


class Texts:
    def __init__(self, rng: random.Random, corpus: Path | None) -> None:
        self.rng = rng
        Faker.seed(rng.random())
        self.words = [word for word in Path("/usr/share/dict/words").read_text().split() if "'" not in word]
        self.everyday = Faker("en_US").words(3000)
        kinds = "name last_name city company job street_address country email url phone_number month_name"
        self.names = [
            getattr(fake, kind)()
            for fake in map(Faker, LATIN_LOCALES.split())
            for kind in kinds.split()
            for _ in range(600 if kind in ("name", "city") else 100)
        ]
        self.foreign = {
            fake.locales[0]: [make() for make in (fake.name, fake.last_name, fake.word) for _ in range(300)]
            for fake in map(Faker, FOREIGN_FONTS)
        }
        cells = {cell.text for table in corpus_tables(corpus) for cell in table.cells()}
        self.cells = sorted(cells - {""}) or self.names

    def draw(self) -> str:
        makers = {self.number: 22, self.numbers: 14, self.cell: 24, self.phrase: 24, self.name: 7}
        makers |= {self.code: 5, self.noise: 3, self.mark: 4}
        text = self.rng.choices(list(makers), list(makers.values()))[0]()
        start = self.rng.randrange(max(len(text) - 27, 1))
        return text[start : start + 28].strip() or "0"

    def number(self) -> str:
        rng = self.rng
        value = rng.random() * 10 ** rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 9])
        if rng.random() < 0.15:
            value = float(
                "".join(rng.choices(rng.choice(["01", "0", "17", "38", "0689"]) + "1", k=len(f"{value:.0f}")))
            )
        text = f"{value:{rng.choice([',', ',', ''])}.{rng.choice([0, 0, 0, 1, 1, 2, 2, 3, 4])}f}"
        if rng.random() < 0.12:
            text = text.translate(str.maketrans(",.", rng.choice([".,", ".,", " ,", " .", "'."])))
        dressings = (
            "{}% {}% ${} ${} $~{} ({}) ({}) $({}) -{} −{} –{} +{} +~{} -~{} €{} £{} ¥{} {}~€ {}~% ({})% "
        )
        dressings += (
            "({}%) -{}% {}* {}** <{} >{} ≤{} ≥~{} {}m {}k {}M {}~kg {}~km {}°C {}x {}. #{} [{}] {}† {}E-05"
        )
        return rng.choice(dressings.split()).replace("~", " ").format(text) if rng.random() < 0.45 else text

    def numbers(self) -> str:
        rng = self.rng
        forms = (
            "N (N)|N ± N|N±N|N–N|N - N|N/N|N, N|N to N|N × N|N (N-N)|n = N|D D D|D D D D D D|D, D, D|"
            "DD/DD/Y|D/D/Y|Y-DD-DD|DD.DD.Y|M D, Y|DD M Y|M DD|DD-M-DD|Y|Y|Y–DD|Y/DD|D:DD|DD:DD:DD|"
            "D:DD.DD|D:DD A.M.|D:DD pm|D–D|DD-DD|D - D|W D–D|L DD–D|Dth|1st|2nd|3rd|QD Y|FYDD|"
            "DD (DD.D%)|D.DD|.DDD|.DD|.DDD|-.DD|0.0DD|D/D|D' DD\"|D½"
        )
        months = ["January", "February", "March", "April", "May", "June", "July", "August", "September"]
        parts = {
            "N": self.number,
            "D": lambda: rng.choice(string.digits),
            "Y": lambda: str(rng.randint(1890, 2035)),
            "M": lambda: rng.choice([*months, "October", "November", "December"])[: rng.choice([3, 9])],
        }
        return re.sub(r"[NDY]|M(?!\.)", lambda found: parts[found[0]](), rng.choice(forms.split("|")))

    def cell(self) -> str:
        return self._cased(self.rng.choice(self.cells))

    def name(self) -> str:
        return self._cased(self.rng.choice(self.names))

    def phrase(self) -> str:
        rng = self.rng
        small = ["of", "the", "and", "in", "to", "a", "for", "I", "II", "III", "&", "-", "/", "(%)", "No."]
        sources = rng.choices([self.words, self.everyday, small], [5, 4, 2], k=rng.choice([1, 1, 2, 2, 3, 4]))
        dressed = "{}, {}, {}. {}: ({}) {}'s “{}” ‘{}’ (“{}”) {}; {}? {}- {}- {}- {}/ {}— {}* {}’ {}!"
        forms = ["{}"] * 40 + dressed.split()
        text = " ".join(rng.choice(forms).format(rng.choice(source)) for source in sources)
        text = re.sub(r"(?<=\w[-/—]) ", "", text)
        return self._cased(text[0].upper() + text[1:] if rng.random() < 0.5 else text)

    def code(self) -> str:
        pools = [string.ascii_uppercase] * 3 + [string.digits] * 2 + [string.ascii_lowercase, "-_./ "]
        runs = self.rng.choices(pools, k=self.rng.randint(1, 4))
        return "".join(
            c for pool in runs for c in self.rng.choices(pool, k=1 if "-" in pool else self.rng.randint(1, 4))
        )

    def noise(self) -> str:
        pools = self.rng.choices(
            [ALPHABET[2:], string.ascii_letters, " "], [4, 5, 1], k=self.rng.randint(2, 12)
        )
        return "".join(map(self.rng.choice, pools))

    def mark(self) -> str:
        marks = [
            *"---––——−0011*xX✓✔✗•%$#?+†",
            "--",
            "..",
            "...",
            "…",
            "n/a",
            "N/A",
            "**",
            "***",
            "NA",
            "Yes",
            "No",
        ]
        return self.rng.choice(marks if self.rng.random() < 0.7 else string.ascii_letters + string.digits * 3)

    def _cased(self, text: str) -> str:
        return self.rng.choices([text, text.upper(), text.lower(), text.title()], [80, 7, 7, 6])[0]
