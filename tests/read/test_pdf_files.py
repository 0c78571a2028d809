"""PDFs as files: scanned, turned, garbled, locked, damaged, too long, and read from many threads."""

import base64
import io
import re
from concurrent.futures import ThreadPoolExecutor

import pypdfium2 as pdfium
import pytest
from printing import BOOKTABS, PROSE, STAFF, STOCK
from screenshots import RULED, table_html

import gridsight
from gridsight.errors import InputError, NoTableError
from gridsight.read.pdf import MAX_PAGES, on_page, page_image, read_pdf

REPORT = f"{PROSE}<p>Table 1. Stock in May</p>{table_html(STOCK)}{PROSE}"


def scanned(path, degrees=0):
    page_image(path, 1).rotate(degrees, expand=True, fillcolor="white", resample=3).save(path, resolution=144)
    return path


def typed_pdf(content, font="", trailer="", more=""):
    """The smallest PDF that a viewer opens: it has no index, and one page in Helvetica."""
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 300]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>"
        f"endobj\n4 0 obj{stream(content)}endobj\n5 0 obj<</Type/Font/Subtype/Type1/BaseFont/Helvetica{font}>>endobj\n"
        f"{more}trailer<</Root 1 0 R{trailer}>>\n%%EOF"
    ).encode()


def stream(text):
    return f"<</Length {len(text)}>>stream\n{text}\nendstream "


def typed(rows, mode=0):
    return "".join(
        f"BT/F 12 Tf {mode} Tr {60 + 90 * column} {240 - 20 * row} Td({text})Tj ET\n"
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    )


@pytest.mark.parametrize(("css", "degrees"), [(RULED, 0), (BOOKTABS, 1.5), (RULED, 90), ("", 180)])
def test_a_scanned_page_is_read_from_its_pixels(printed, css, degrees):
    document = gridsight.load(scanned(printed(REPORT, css), degrees))

    [table] = document.tables
    assert (table.title, table.rows()) == ("Table 1. Stock in May", STOCK)
    assert table.cell(2, 2).confidence > 0.8
    assert "each manager was asked the same questions" in document.text


def test_a_scanned_page_of_prose_has_no_table(printed):
    with pytest.raises(NoTableError):
        gridsight.load(
            scanned(printed(f"{PROSE}<ul><li>Check the oil<li>Drain the tank<li>Log it</ul>{PROSE}"))
        )


def test_a_picture_of_a_table_on_a_page_of_text_is_read_too(printed):
    path = printed(table_html(STOCK))
    page_image(path, 1).crop((100, 100, 520, 310)).save(png := io.BytesIO(), "PNG")
    picture = f"<img width=280 src='data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}'>"

    tables = gridsight.load(printed(f"{PROSE}{picture}{PROSE}{table_html(STAFF)}")).tables

    assert [table.rows() for table in tables] == [STOCK, STAFF]
    assert [bool(table.confidence) for table in tables] == [True, False]


@pytest.mark.parametrize("first", ["0061", "E000"])
def test_a_text_layer_that_says_something_else_than_the_page_is_ignored(tmp_path, first):
    mapping = (
        "/CIDInit/ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange<00><FF>endcodespacerange "
        f"1 beginbfrange<21><7A><{first}>endbfrange endcmap end end"
    )
    (path := tmp_path / "garbled.pdf").write_bytes(
        typed_pdf(typed(STOCK), "/ToUnicode 6 0 R", more=f"6 0 obj{stream(mapping)}endobj\n")
    )

    assert "Bolts" not in pdfium.PdfDocument(path)[0].get_textpage().get_text_range()
    assert gridsight.load(path).tables[0].rows() == STOCK


def test_the_unseen_text_over_a_scan_is_used_as_it_is(tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(typed_pdf(typed(STOCK)))
    pixels = page_image(path, 1).convert("L")
    picture = f"q 400 0 0 300 0 0 cm BI/W 800/H 600/BPC 8/CS/G/F/AHx ID {pixels.tobytes().hex()}>\nEI Q\n"
    path.write_bytes(typed_pdf(picture + typed(STOCK, mode=3)))

    [table] = gridsight.load(path).tables

    assert table.rows() == STOCK
    assert not table.confidence


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_and_cropped_page_gives_the_same_table(printed, tmp_path, degrees):
    with pdfium.PdfDocument(printed(REPORT.replace("<td>35<", "<td style='background:#ff0'>35<"))) as file:
        file[0].set_rotation(degrees)
        file[0].set_cropbox(30, 400, 580, 820)
        file.save(path := tmp_path / "turned.pdf")

    [table] = gridsight.load(path).tables

    assert table.rows() == STOCK
    assert max(page_image(path, 1).crop(on_page(table.cell(2, 2).box)[1]).getcolors(10_000))[1] == (
        255,
        255,
        0,
    )


def test_many_threads_read_at_once(printed):
    path = printed(REPORT)

    def read(_):
        return read_pdf(path).tables[0].rows(), page_image(path, 1).size

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(read, range(12))) == [read(0)] * 12


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'AB' * 32}>/U<{'CD' * 32}>>>/ID[<01><01>]"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (typed_pdf(typed(STOCK), trailer=LOCK), "has a password"),
        (typed_pdf(typed(STOCK))[:60], "is damaged"),
        (b"Part,Count\nBolts,35\n", "is damaged"),
        (b"", "is empty"),
        (typed_pdf(""), "No table was found"),
        (typed_pdf("").replace(b"400 300", b"14400 14400"), "No table was found"),
    ],
    ids=["locked", "cut short", "misnamed", "empty", "blank", "vast"],
)
def test_a_file_that_cannot_be_used_gets_one_line(tmp_path, content, message):
    (path := tmp_path / "bad.pdf").write_bytes(content)

    with pytest.raises(InputError, match=message) as raised:
        gridsight.load(path)

    assert re.fullmatch(r".*bad\.pdf.*", str(raised.value))


def test_too_many_pages_are_refused_but_some_of_them_can_be_read(printed, tmp_path):
    with pdfium.PdfDocument(printed(REPORT)) as file:
        for _ in range(MAX_PAGES):
            file.new_page(595, 842)
        file.save(path := tmp_path / "long.pdf")

    with pytest.raises(InputError, match=r"1,001 pages.*limit of 1,000.*--pages"):
        read_pdf(path)
    with pytest.raises(InputError, match="has no page 1002"):
        read_pdf(path, [1, 1002])
    assert read_pdf(path, [1]).tables[0].rows() == STOCK
