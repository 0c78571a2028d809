import pytest

from gridsight.table import Table
from gridsight.table.helpers.merging import merge, stack

STOCK = Table.from_rows([["Item", "Qty"], ["Tea", "3"], ["Oat  milk", "5"], ["Jam", "2"], ["Total", "10"]])
PRICES = Table.from_rows([["Product", "Price"], ["oat milk", "$1.50"], ["TEA", "$4.00"], ["Rye", "$2.00"]])
TABLES = {"stock": STOCK, "prices": PRICES}


def test_key_is_found_by_its_values_and_rows_with_no_partner_are_kept_and_counted():
    table, summary = merge(TABLES, "stock", "prices")

    assert table.rows() == [
        ["Item", "Qty", "Price"],
        ["Tea", "3", "$4.00"],
        ["Oat  milk", "5", "$1.50"],
        ["Jam", "2", ""],
        ["Rye", "", "$2.00"],
    ]
    assert summary == (
        "Matched on Item = Product. "
        "Rows with no partner: 1 of 3 in stock (kept: Jam); 1 of 3 in prices (kept: Rye)."
    )


@pytest.mark.parametrize(("how", "last"), [("inner", "Oat  milk"), ("left", "Jam"), ("right", "Rye")])
def test_how_says_whose_rows_are_kept(how, last):
    table, summary = merge(TABLES, "stock", "prices", on="Product", how=how)

    assert (table.rows()[-1][0], "left out" in summary) == (last, True)


def test_shared_column_that_disagrees_is_no_key():
    later = Table.from_rows([["Item", "Qty"], ["Jam", "2"], ["Tea", "9"]])

    table, _ = merge({"jan": STOCK, "feb": later}, "jan", "feb", how="inner")

    assert table.rows() == [["Item", "Qty (jan)", "Qty (feb)"], ["Tea", "3", "9"], ["Jam", "2", "2"]]


def test_two_columns_make_the_key_where_one_does_not_tell_rows_apart():
    a = Table.from_rows(
        [["Town", "Year", "Rain"], ["Ash", "2020", "1"], ["Ash", "2021", "2"], ["Elm", "2020", "3"]]
    )
    b = Table.from_rows(
        [["Year", "Town", "Sun"], ["2021", "Ash", "7"], ["2020", "Ash", "8"], ["2020", "Elm", "9"]]
    )

    assert merge({"a": a, "b": b}, "a", "b").table.columns[3].to_pylist() == ["Sun", "8", "7", "9"]


def test_codes_match_without_their_zeros_and_empty_keys_match_nothing():
    a = Table.from_rows([["Id", "Name"], ["00417", "Ana"], ["", "Ben"]])
    b = Table.from_rows([["Id", "Town"], ["417", "Ash"], ["", "Elm"]])

    assert merge({"a": a, "b": b}, "a", "b", how="inner").table.rows()[1:] == [["00417", "Ana", "Ash"]]


def test_tables_with_nothing_in_common_are_refused():
    other = Table.from_rows([["Town"], ["Ash"]])

    with pytest.raises(LookupError, match="Name the column"):
        merge({"stock": STOCK, "towns": other}, "stock", "towns")


def test_stacking_lines_columns_up_by_name():
    later = Table.from_rows([["qty", "Item", "Note"], ["9", "Rye", "new"]])

    table, summary = stack({"jan": STOCK, "feb": later}, "jan", "feb")

    assert table.rows()[-2:] == [["Jam", "2", ""], ["Rye", "9", "new"]]
    assert summary == "Rows: 3 of jan, then 1 of feb."
