"""TEDS, the tree-edit-distance similarity of two tables, as PubTabNet defines it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from gridsight.errors import InputError
from gridsight.eval.tree_distance import tree_distance
from gridsight.table import Cell

#: Time and memory grow with the product of the two sizes. This is two tables of 10,000 cells.
MAX_NODE_PAIRS = 10**8


class TooLargeError(InputError):
    """Past `MAX_NODE_PAIRS`."""


class Node(NamedTuple):
    """Nodes of different `kind` cost 1 to exchange. Otherwise the cost is the distance of their `tokens`."""

    kind: Hashable
    tokens: Sequence[str]
    leftmost: int


class Tree(NamedTuple):
    #: In postorder.
    nodes: list[Node]
    #: The elements beneath the table, those inside cells included.
    size: int


def teds(predicted: Tree, true: Tree) -> float:
    if predicted == true:
        return 1.0
    if len(predicted.nodes) * len(true.nodes) > MAX_NODE_PAIRS:
        raise TooLargeError(
            f"Tables of {predicted.size:,} and {true.size:,} elements are too large for TEDS."
        )
    (kinds, tokens, leftmost), (true_kinds, true_tokens, true_leftmost) = (
        zip(*tree.nodes, strict=True) for tree in (predicted, true)
    )
    rename = cdist(tokens, true_tokens, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    numbers = {kind: number for number, kind in enumerate({*kinds, *true_kinds})}
    rename[np.not_equal.outer([numbers[k] for k in kinds], [numbers[k] for k in true_kinds])] = 1
    return 1 - tree_distance(leftmost, true_leftmost, rename) / max(predicted.size, true.size)


def tree_of_element(table: Any) -> Tree:
    """From an lxml element. Only `td`s hold text. Raises `ValueError` for a span that is not a number."""
    nodes: list[Node] = []

    def add(element: Any) -> None:
        leftmost = len(nodes)
        if element.tag == "td":
            spans = int(element.get("rowspan", "1")), int(element.get("colspan", "1"))
            nodes.append(
                Node(spans, list(_tokens(element)) if len(element) else element.text or "", leftmost)
            )
            return
        for child in element:
            add(child)
        nodes.append(Node(element.tag, "", leftmost))

    add(table)
    return Tree(nodes, len(table.xpath(".//*")))


def tree_of_rows(rows: Iterable[Iterable[Cell]]) -> Tree:
    nodes: list[Node] = []
    for row in rows:
        leftmost = len(nodes)
        nodes += [
            Node((cell.row_span, cell.column_span), cell.text, i) for i, cell in enumerate(row, leftmost)
        ]
        nodes.append(Node("tr", "", leftmost))
    return Tree([*nodes, Node("table", "", 0)], len(nodes))


def _tokens(element: Any) -> Iterator[str]:
    yield from element.text or ""
    for child in element:
        yield f"<{child.tag}>"
        yield from _tokens(child)
        if child.tag != "unk":
            yield f"</{child.tag}>"
        if child.tag != "td":
            yield from child.tail or ""
