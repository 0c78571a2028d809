import pytest
from apted import APTED, Config
from apted.helpers import Tree
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from rapidfuzz.distance import Levenshtein

from gridsight.eval.teds import teds, tree_of_element


class PubTabNet(Config):
    def rename(self, *nodes):
        a, b = (node.name for node in nodes)
        if a.tag != b.tag or (a.tag == "td" and a.attrib != b.attrib):
            return 1
        return Levenshtein.normalized_distance(self.content(a), self.content(b)) if a.tag == "td" else 0

    def content(self, cell):
        inner = etree.tostring(cell, method="html", encoding=str, with_tail=False).partition(">")[2]
        return inner.removesuffix("</td>").replace("<b>", "[").replace("</b>", "]")


def as_tree(element):
    return Tree(element, *(() if element.tag == "td" else map(as_tree, element)))


def wrapped(tag, parts, most):
    return st.lists(parts, max_size=most).map(lambda inner: f"<{tag}>{''.join(inner)}</{tag.split()[0]}>")


words = st.text("ab1 ", max_size=4)
contents = words | wrapped("b", words, 1)
cells = st.sampled_from(["td", "td", "td", "th", 'td colspan="2"', 'td rowspan="2"']).flatmap(
    lambda tag: wrapped(tag, contents, 2)
)
rows = wrapped("tr", cells, 4)
tables = wrapped("table", rows | wrapped("thead", rows, 2) | wrapped("tbody", rows, 4), 4)
any_trees = wrapped(
    "table", st.recursive(cells, lambda inner: wrapped("tr", inner, 3) | wrapped("p", inner, 2)), 3
)


def ours(*codes):
    return teds(*(tree_of_element(etree.fromstring(code)) for code in codes))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.tuples(tables, tables) | st.tuples(any_trees, any_trees | tables))
def test_teds_equals_apted(codes):
    pair = [etree.fromstring(code) for code in codes]
    size = max(1, *(len(table.xpath(".//*")) for table in pair))

    assert ours(*codes) == pytest.approx(
        1 - APTED(*map(as_tree, pair), PubTabNet()).compute_edit_distance() / size
    )


def test_split_row_costs_less_than_matching_rows_to_rows_would():
    cells = "<td>a</td><td>b</td><td>c</td>"
    split = f"<table><tr>{cells}</tr><tr>{cells}</tr></table>"

    assert ours(split, f"<table><tr>{cells}{cells}</tr></table>") == pytest.approx(1 - 3 / 8)
