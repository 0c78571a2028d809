"""The PDFs of an office: invoices, statements, accounts and minutes, mostly with no rules."""

import pytest
from printing import PROSE, STAFF, STOCK
from screenshots import RULED, table_html

import gridsight

TIGHT = "body{font:13px 'Liberation Sans'}td,th{padding:1px 5px}"
FIELDS = [["Account name:", "Harbour Foods Ltd"], ["Account number:", "12345678"], ["Sort code:", "20-11-09"]]
SUMMARY = [["Opening balance", "£9,420.10"], ["Paid in", "£2,310.55"], ["Closing balance", "£7,612.63"]]
SETTINGS = [
    ["Learning rate", "0.0003"],
    ["Batch size", "256"],
    ["Warm-up steps", "4,000"],
    ["Method", "Adam"],
]
ADDRESSES = [
    "Bill to:<br>Harbour Foods Ltd<br>18 Quay Street<br>Bristol BS1 4DJ",
    "Acme Inc.<br>500 Market St, Suite 12<br>San Francisco, CA 94105",
    "Schmidt AG<br>Bahnhofstraße 12<br>80331 München",
]
ACTIONS = [
    ["No.", "Action", "Who", "Due"],
    ["1", "Circulate the revised budget to all Heads of Department", "J. Smith", "12 May"],
    ["2", "Book the venue", "Human Resources", "30 May"],
    ["3", "Ask Northgate Bank for a quote on the Green Loan and report back", "A. Khan", "4 June"],
    ["4", "Update the website", "R. Lee", "Ongoing"],
]
INCOME = [
    ["", "2024", "2023"],
    ["Revenues:", "", ""],
    ["Products", "$ 48,211", "$ 45,907"],
    ["Services", "12,874", "10,119"],
    ["Total revenues", "61,085", "56,026"],
    ["Costs:", "", ""],
    ["Cost of sales", "33,410", "31,288"],
    ["Net income", "$ 27,675", "$ 24,738"],
]


def plain(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


def beside(*blocks, gap=120):
    return f"<div style='display:flex;gap:{gap}px'>" + "".join(f"<div>{b}</div>" for b in blocks) + "</div>"


@pytest.fixture
def tables(printed):
    return lambda *page: [table.rows() for table in gridsight.load(printed(*page)).tables]


@pytest.mark.parametrize("rows", [FIELDS, SUMMARY, SETTINGS])
def test_names_and_values_with_no_header_or_rules_are_a_whole_table(tables, rows):
    assert tables(PROSE + plain(rows) + PROSE, TIGHT) == [rows]


@pytest.mark.parametrize("address", ADDRESSES)
def test_addresses_side_by_side_are_text(printed, address):
    document = gridsight.load(printed(f"{beside(address, address)}<br><br>{table_html(STOCK)}"))

    assert [table.rows() for table in document.tables] == [STOCK]
    assert address.split("<br>")[-1] in document.text


@pytest.mark.parametrize("padding", [0, 4])
def test_an_address_beside_a_table_is_no_column_of_it(tables, padding):
    assert tables(beside(ADDRESSES[2], plain(FIELDS)), f"td{{padding:{padding}px 10px}}") == [FIELDS]


def test_a_column_of_addresses_stays_in_its_table(tables):
    rows = [
        ["Place", "Client", "Due"],
        *([f"Austin, TX 7870{n}", f"Shop {n}", f"{n}5.00"] for n in (1, 2, 3)),
    ]

    assert tables(table_html(rows), "") == [rows]


@pytest.mark.parametrize("alignment", ["top", "middle", "bottom"])
def test_several_wrapped_cells_in_close_unruled_rows_stay_whole(tables, alignment):
    css = f"{TIGHT}table{{width:380px}}td{{white-space:normal;vertical-align:{alignment}}}"

    assert tables(table_html(ACTIONS), css) == [ACTIONS]


def test_a_last_cell_that_wraps_with_no_padding_stays_whole(tables):
    rows = [*SETTINGS[:2], ["Housing", "Powder-coated steel with a removable front panel and two handles"]]
    rows += SETTINGS[2:]

    assert tables(
        plain(rows), f"{TIGHT}td{{padding:0 12px;max-width:230px;vertical-align:top;line-height:1.4}}"
    ) == [rows]


@pytest.mark.parametrize("look", ["", "tr:nth-child(even){background:#cef}"])
def test_a_statement_keeps_its_years_its_headings_and_its_signs(tables, look):
    body = "<table><tr><td><th colspan=2>2024<th colspan=2>2023"
    for label, *amounts in INCOME[1:]:
        body += f"<tr><td style='width:300px;padding-left:{14 * bool(amounts[0])}px'>{label}"
        body += "".join(f"<td>{'$' * ('$' in own)}<td class=n>{own.strip('$ ')}" for own in amounts)
    css = f"{TIGHT}td{{padding:1px 4px}}th{{text-align:center}}.n{{text-align:right;width:70px}}{look}"

    assert tables(f"{PROSE}{body}</table>{PROSE}", css) == [INCOME]


def test_a_date_is_not_copied_into_the_blanks_under_it(tables):
    rows = [["Date", "Payee", "Amount"]]
    rows += [
        [f"{n:02} Mar 2024" * (n not in (2, 3, 9)), "British Gas", f"{7**n % 300}.50"] for n in range(1, 30)
    ]

    assert tables(table_html(rows), TIGHT) == [rows]


def test_a_header_stays_apart_from_a_first_row_of_the_same_colour(tables):
    rows = [["Site", "Jan", "Feb", "Mar"], *([f"Depot {c}", "1,204", "283", "5,489"] for c in "ABCDEFGH")]

    assert tables(table_html(rows), "tr:nth-child(2n+3){background:#eee}") == [rows]


def test_tables_on_the_same_lines_between_rules_of_their_own_are_two(tables):
    css = TIGHT + "table{border-top:1px solid;border-bottom:1px solid}"

    assert tables(beside(table_html(STAFF), table_html(STOCK), gap=60), css) == [STAFF, STOCK]


def test_two_columns_of_prose_stay_out_of_the_bare_table_under_them(tables):
    prose = f"<div style='columns:2;gap:24px'>{PROSE}{PROSE}</div>"

    assert tables(prose + table_html(ACTIONS) + PROSE, f"{TIGHT}p{{margin:0 0 8px}}") == [ACTIONS]


def test_a_sheets_title_among_its_gridlines_is_no_row(printed):
    body = table_html(STOCK).replace("<tr>", "<tr><td style='font-size:150%'>Stock<td><td><tr>", 1)

    [table] = gridsight.load(printed(body)).tables

    assert (table.title, table.rows()) == ("Stock", STOCK)


def test_dashes_typed_under_a_short_heading_are_a_rule(tables):
    rows = [["ACCT", "NAME", "DEBIT"], ["1000", "CASH", "40.69"], ["1010", "STOCK", "22.13"]]
    rows += [["1020", "DEBTORS", "7.31"]]
    lines = [f"{a:<6}{b:<12}{c:>8}" for a, b, c in [rows[0], ["----", "-" * 10, "-----"], *rows[1:]]]

    assert tables("<pre style='font:13px \"Liberation Mono\"'>" + "\n".join(lines)) == [rows]


@pytest.mark.parametrize(
    ("row", "doubted"),
    [
        (["Pins", "85.1 17.3", "0.30"], [(5, 2)]),
        (["and spare parts", "", ""], [(5, 1)]),
        (["Pins", "1 204", "0.30 (0.02)"], []),
    ],
)
def test_cells_that_look_run_together_or_cut_off_are_doubtful(printed, row, doubted):
    rows = [*STOCK[:3], ["Pumps with seals", "4", "9.50"], row, STOCK[3]]

    [table] = gridsight.load(printed(table_html(rows), RULED)).tables

    assert table.rows() == rows
    assert [(cell.row, cell.column) for cell in table.cells() if cell.is_doubtful] == doubted


def test_a_header_and_one_record_are_a_table(tables):
    rows = [["Plan", "Seats", "Renewal", "Price"], ["Business", "25", "1 June 2025", "$3,600.00"]]

    assert tables(PROSE + table_html(rows) + PROSE, f"{TIGHT}td{{width:90px}}") == [rows]


def test_addresses_over_a_wide_first_column_are_no_part_of_its_header(tables):
    body = f"{beside(ADDRESSES[1], ADDRESSES[1], gap=60)}<br>{table_html(STOCK)}"

    assert tables(body, f"{TIGHT}table{{margin:8px 0}}td:first-child{{width:450px}}") == [STOCK]
