"""Two runs, item by item."""

from __future__ import annotations

from pathlib import Path

from gridsight.errors import InputError
from gridsight.eval.marks import Mark, Rule, Run, tallies
from gridsight.eval.report import Line, Report
from gridsight.eval.scores import difference, estimate, falls_short


def compare(first_folder: Path, second_folder: Path, rule: Rule) -> Report:
    """Only items that both runs scored are counted, so the difference is paired."""
    first, second = Run.load(first_folder), Run.load(second_folder)
    # Ids are the user's own, and may be numbers that another file uses too.
    earlier = {(mark.id, mark.question): mark for mark in first.marks}
    pairs = {m.id: (earlier[m.id, m.question], m) for m in second.marks if (m.id, m.question) in earlier}
    lines = []
    for benchmark, metric, marks in second.metrics():
        shared = [pairs[mark.id] for mark in marks if mark.id in pairs]
        before, after = (tallies((pair[side] for pair in shared), rule, metric) for side in (0, 1))
        if ids := [id for id in after if id in before]:
            sides = [before[id] for id in ids], [after[id] for id in ids]
            gain = difference(*sides)
            extras = [f"{gain.percent:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})"]
            lines.append(Line(benchmark, metric, len(ids), (estimate(sides[0]), estimate(sides[1])), extras))
    if first.suite != second.suite or not lines:
        raise InputError("These runs scored no item in common. Run both on the same data, with one --seed.")
    unshared = len(first.marks) + len(second.marks) - 2 * len(pairs)
    runs = {"A": (first_folder, first), "B": (second_folder, second)}
    return Report(
        title=f"{second.suite}: two runs compared",
        facts={name: " · ".join([str(path), *run.facts.values()]) for name, (path, run) in runs.items()}
        | {"Rule": rule},
        notes=[f"Items that only one run has, which are left out: {unshared:,}."] * bool(unshared),
        score_names=("A", "B"),
        extra_names=["B − A"],
        lines=lines,
        misses_title="Items that one run missed",
        misses=[changed for pair in pairs.values() if (changed := _changed(*pair, rule))],
    )


def _changed(before: Mark, after: Mark, rule: Rule) -> Mark | None:
    was_wrong, is_wrong = (falls_short(getattr(mark, rule)) for mark in (before, after))
    if was_wrong == is_wrong:
        return None
    name, miss = ("A", before) if was_wrong else ("B", after)
    return miss.model_copy(update={"cause": f"only {name}: {miss.cause}"})
