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


def typed_pdf(content, font="", trailer="", more="", page="", catalog=""):
    """The smallest PDF that a viewer opens: it has no index, and one page in Helvetica."""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 400 300]>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>{page}>>",
        stream(content),
        f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica{font}>>",
    ]
    body = "".join(f"{number} 0 obj{own}endobj\n" for number, own in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}{more}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def stream(text, entries=""):
    return f"<</Length {len(text)}{entries}>>stream\n{text}\nendstream "


def typed(rows, mode=0):
    return "".join(
        f"BT/F 12 Tf {mode} Tr {60 + 90 * column} {240 - 20 * row} Td({text})Tj ET\n"
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    )


@pytest.mark.parametrize(("css", "degrees"), [(BOOKTABS, 1.5), (RULED, 90), ("", 180)])
def test_a_scanned_page_is_read_from_its_pixels(printed, css, degrees):
    document = gridsight.load(scanned(printed(REPORT, css), degrees))

    [table] = document.tables
    assert (table.title, table.rows()) == ("Table 1. Stock in May", STOCK)
    assert table.cell(2, 2).confidence > 0.8
    assert "each manager was asked the same questions" in document.text


def test_a_scan_in_another_script_is_read_with_the_recogniser_it_asks_for(printed, ppocr):
    rows = [["城市", "人口"], ["北京", "2,189"], ["上海市区", "2,487"], ["广州", "1,868"]]
    path = scanned(printed(table_html(rows)))

    with pytest.raises(InputError, match="--recogniser"):
        gridsight.load(path)
    assert gridsight.load(path, recogniser=ppocr).tables[0].rows() == rows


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
        "/CIDInit/ProcSet findresource begin 12 dict begin begincmap "
        "1 begincodespacerange<00><FF>endcodespacerange "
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


def test_a_row_that_the_pages_edge_cuts_through_is_read(tmp_path):
    (path := tmp_path / "low.pdf").write_bytes(typed_pdf("1 0 0 1 0 -185 cm " + typed(STOCK)))

    assert gridsight.load(path).tables[0].rows()[:3] == STOCK[:3]


def test_what_was_typed_into_a_form_is_read(tmp_path):
    look = stream(
        "BT/F 12 Tf 0 4 Td(35)Tj ET", "/Subtype/Form/BBox[0 0 50 16]/Resources<</Font<</F 5 0 R>>>>"
    )
    field = "<</Subtype/Widget/FT/Tx/T(count)/V(35)/F 4/Rect[150 216 200 232]/AP<</N 7 0 R>>>>"
    more, content = f"6 0 obj{field}endobj\n7 0 obj{look}endobj\n", typed(STOCK).replace("(35)", "()")
    (path := tmp_path / "form.pdf").write_bytes(
        typed_pdf(content, more=more, page="/Annots[6 0 R]", catalog="/AcroForm<</Fields[6 0 R]>>")
    )

    assert gridsight.load(path).tables[0].rows() == STOCK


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
