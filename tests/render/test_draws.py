import pytest

from gridsight.errors import InputError
from gridsight.render import LOOKS, draw_look, generate_table

TABLES = [generate_table(seed) for seed in range(300)]


@pytest.mark.parametrize("name", LOOKS)
def test_a_look_is_fixed_by_its_seed_and_keeps_to_the_fonts_given(name):
    looks = [draw_look(name, seed, fonts=["Lato", "PT Serif"]) for seed in range(30)]

    assert looks[7] == draw_look(name, 7, fonts=["PT Serif", "Lato"])
    assert len({(look.size, look.padding) for look in looks}) == 30
    assert {font for look in looks for font in (look.font, look.header_font)} <= {"Lato", "PT Serif", ""}


def test_an_unknown_look_lists_the_known_ones():
    with pytest.raises(InputError, match="web, excel"):
        draw_look("neon", 0)


def test_a_generated_table_is_fixed_by_its_seed():
    assert generate_table(11) == TABLES[11] != TABLES[12]


def test_generated_tables_vary_and_their_merged_cells_never_overlap():
    assert {table.header_rows for table in TABLES} == {0, 1, 2, 3}
    assert {table.width for table in TABLES} >= set(range(2, 12))
    for table in TABLES:
        covered = [position for span in table.spans for position in span.positions()]
        assert len(covered) == len(set(covered))
        assert not any(span.row <= table.header_rows < span.row + span.row_span - 1 for span in table.spans)


def test_generated_totals_add_up():
    checked = 0
    for table in (table for table in TABLES if table.rows()[-1][0] == "Total"):
        for column in range(2, table.width + 1):
            texts = [c.text for c in table.cells() if c.column == column and c.row > table.header_rows]
            if all(text.isdecimal() for text in texts):
                assert sum(map(int, texts[:-1])) == int(texts[-1])
                checked += 1
    assert checked > 5
