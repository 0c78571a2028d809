import pytest

from gridsight.table import formats, structure

(TABLE,) = formats.parse(
    "<table><tr><th rowspan=2>Team<th colspan=2>Goals<tr><th>For<th>Against"
    "<tr><td>for<td>3<td>3<tr><td><td><td></table>",
    "html",
)


def test_header_and_blank_rows_count():
    assert structure.size(TABLE) == (4, 3)
    assert structure.cell(TABLE, 3, 2) == "3"


def test_a_merged_cell_fills_each_position_that_it_covers():
    assert structure.row(TABLE, 1) == ["Team", "Goals", "Goals"]
    assert structure.column(TABLE, 1) == ["Team", "Team", "for", ""]
    assert structure.merged_regions(TABLE) == [((1, 1), (2, 1)), ((1, 2), (1, 3))]


@pytest.mark.parametrize(
    ("text", "positions"),
    [("3", [(3, 2), (3, 3)]), ("Goals", [(1, 2)]), ("For", [(2, 2)]), ("against", [(2, 3)]), ("Goal", [])],
)
def test_locate_gives_each_cell_once_and_prefers_the_exact_case(text, positions):
    assert structure.locate(TABLE, text) == positions


@pytest.mark.parametrize("look_up", [structure.row, structure.column])
@pytest.mark.parametrize("number", [0, -1, 5])
def test_a_number_outside_the_table_does_not_wrap_around(look_up, number):
    with pytest.raises(IndexError, match="the table has"):
        look_up(TABLE, number)
