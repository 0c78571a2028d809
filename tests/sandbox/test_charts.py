from xml.etree import ElementTree

import pytest

from gridsight import sandbox
from gridsight.sandbox.svg import harmless
from gridsight.table import Table

SALES = Table.from_rows(
    [["Town", "Day", "Sold", "Left"], ["Ash", "2024-01-05", "$5", "1"], ["Elm", "2024-02-05", "$7", "2"]]
)
PYPLOT = "import matplotlib.pyplot as plt\n"


def draw(code, table=SALES, **options):
    outcome = sandbox.run(code, tables={"sales": table}, **options)
    assert outcome.error is None
    return outcome


@pytest.mark.parametrize(
    "call",
    [
        'chart("bar", "Town", ["Sold", "Left"])',
        'chart("line", "Day", "Sold")',
        'chart("pie", "Town")',
        'chart("scatter", "Left", "Sold")',
        'chart("histogram", "Sold")',
        'chart("box", "Town", "Sold")',
        'chart_across("line", "Ash")',
    ],
)
def test_each_kind_is_drawn_from_the_tables_cells(call):
    outcome = draw(call)

    assert outcome.result.startswith(b"\x89PNG")
    assert outcome.cells_read


def test_other_scripts_get_their_own_letters_or_a_note():
    one, other = (draw(f"{PYPLOT}plt.bar([{town!r}], [1])") for town in ("東京", "大阪"))

    # Without a font, both would be the same two boxes.
    assert one.result != other.result or "No installed font" in one.notes[0]


def test_dollar_signs_are_not_taken_for_mathematics():
    svg = draw(f'{PYPLOT}plt.bar(["$5 to $9"], [1])', chart_format="svg").result

    assert b'href="#DejaVuSans-' in svg
    assert b"Oblique" not in svg


def test_labels_that_would_overlap_are_turned():
    code = PYPLOT + 'plt.bar([f"Distribution centre {n}" for n in range(%d)], 1)'

    assert b"rotate(-45" in draw(code % 9, chart_format="svg").result
    assert b"rotate(-45" not in draw(code % 2, chart_format="svg").result


def test_several_figures_make_one_svg():
    svg = draw('chart("bar", "Town", "Sold")\nchart("pie", "Town", "Left")', chart_format="svg").result

    assert [float(part.get("y")) > 0 for part in ElementTree.fromstring(svg)] == [False, True]


def test_svg_keeps_its_shapes_and_loses_scripts_and_links():
    svg = harmless(
        b'<svg xmlns="http://www.w3.org/2000/svg" onload="run()"><script>1</script>'
        b'<a href="elsewhere.html"><path d="M 0 0"/></a><style>@import "other.css"</style></svg>'
    )

    assert b'<path d="M 0 0"' in svg
    assert not any(word in svg for word in (b"script", b"onload", b"elsewhere", b"other.css"))
