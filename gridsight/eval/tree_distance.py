"""Exact edit distance between ordered trees: Zhang and Shasha's algorithm, on many subtrees at once.

Inserting or deleting a node costs 1. The tables hold the cost *saved* against deleting one forest and
inserting the other, which makes a row a running maximum. Subtrees of one size never nest, so all of them
are aligned in the same numpy steps, and a table's rows come in only a few sizes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class _Subtrees(NamedTuple):
    """One row for each subtree: its nodes in postorder, and where in that row each node's own begins."""

    nodes: NDArray[np.intp]
    starts: NDArray[np.intp]


def tree_distance(first: Sequence[int], second: Sequence[int], rename: NDArray[np.float64]) -> float:
    """A tree is the position of each node's leftmost leaf, in postorder. `rename` is used up.

    `rename[i, j]` is the cost of turning node i of the first tree into node j of the second.
    """
    # Each entry starts as the saving of pairing two nodes, and ends as that of pairing their subtrees.
    saved = np.subtract(2, rename, out=rename)
    others = _keyroots_by_size(second)
    for ours in _keyroots_by_size(first):
        for theirs in others:
            if ours.nodes.shape[1] > theirs.nodes.shape[1]:
                _align(theirs, ours, saved.T)
            elif theirs.nodes.shape[1] > 1:
                _align(ours, theirs, saved)
    return len(first) + len(second) - float(saved[-1, -1])


def _keyroots_by_size(leftmost: Sequence[int]) -> list[_Subtrees]:
    """The largest subtree that begins at each leaf, smallest first."""
    lefts = np.array(leftmost)
    roots = np.array(list({left: node for node, left in enumerate(leftmost)}.values()))
    sizes = roots - lefts[roots] + 1
    groups = []
    for size in np.unique(sizes):
        begins = lefts[roots[sizes == size], None]
        nodes = begins + np.arange(size)
        groups.append(_Subtrees(nodes, lefts[nodes] - begins))
    return groups


def _align(ours: _Subtrees, theirs: _Subtrees, saved: NDArray[np.float64]) -> None:
    (count, size), (other_count, other_size) = ours.nodes.shape, theirs.nodes.shape
    # best[i, a, b, j] is for the first i nodes of our subtree a and the first j of their subtree b.
    best = np.zeros((size + 1, count, other_count, other_size + 1))
    flat = best.reshape(size + 1, count, -1)
    each = np.arange(count)
    before_theirs = theirs.starts + np.arange(other_count)[:, None] * (other_size + 1)
    on_left_path = ours.starts == 0

    for i, reaches_left in enumerate(on_left_path.any(axis=0).tolist()):
        pairs = saved[ours.nodes[:, i]].take(theirs.nodes, axis=1)
        before = flat[ours.starts[:, i], each].take(before_theirs, axis=1)
        if reaches_left:
            both_whole = on_left_path[:, i, None, None] & (theirs.starts == 0)
            before = np.where(both_whole, best[i, ..., :-1], before)
        row = best[i + 1, ..., 1:]
        np.maximum.accumulate(np.maximum(before + pairs, best[i, ..., 1:]), axis=2, out=row)
        if reaches_left:
            saved[ours.nodes[:, i, None, None], theirs.nodes] = np.where(both_whole, row, pairs)
