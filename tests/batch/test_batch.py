import json
import time
from contextlib import nullcontext
from functools import partial

import pytest

from gridsight.batch import Item, Shard, run_batch
from gridsight.errors import InputError, SetupError


def square(numbers):
    return [[{"n": n}, {"square": n * n}] for n in numbers]


def run(output, numbers=range(10), work=square, settings=None, **options):
    items = (Item(str(n), n) for n in numbers)
    return run_batch(items, partial(nullcontext, work), output, settings=settings or {"seed": 0}, **options)


def numbers_in(path):
    return [record["n"] for record in map(json.loads, path.read_text().splitlines()) if "n" in record]


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


def test_records_keep_the_input_order_however_workers_finish(output):
    def slow_at_first(numbers):
        time.sleep(0.05 * (numbers[0] == 0))
        return square(numbers)

    summary = run(output, work=slow_at_first, workers=4, chunk=2)

    assert numbers_in(output) == list(range(10))
    assert (summary.done, summary.resumed, summary.failed) == (10, 0, 0)


def test_a_failure_is_logged_alone_and_tried_again_by_the_next_run(output):
    def fussy(numbers):
        if 3 in numbers:
            raise InputError("Three is unlucky.")
        return square(numbers)

    summary = run(output, range(6), fussy, chunk=4)
    assert numbers_in(output) == [0, 1, 2, 4, 5]
    assert json.loads(summary.failures.read_text()) == {"key": "3", "cause": "Three is unlucky."}

    summary = run(output, range(6))
    assert numbers_in(output) == [0, 1, 2, 4, 5, 3]
    assert (summary.done, summary.resumed, summary.failures.exists()) == (1, 5, False)


def test_a_setup_error_ends_the_run(output):
    def broken(numbers):
        raise SetupError("No browser.")

    with pytest.raises(SetupError):
        run(output, work=broken)


def test_resuming_drops_a_torn_write_and_doubles_nothing(output, tmp_path):
    run(output, range(4))
    with output.open("a") as file:
        file.write('{"n": 4}\n{"squ')

    summary = run(output)

    assert (summary.done, summary.resumed) == (6, 4)
    assert output.read_bytes() == run(tmp_path / "whole.jsonl").output.read_bytes()


def test_deleting_the_output_starts_again(output):
    run(output)
    output.unlink()

    assert run(output, settings={"seed": 1}).done == 10


def test_a_file_that_no_run_wrote_is_left_alone(output):
    output.write_text("precious\n")

    with pytest.raises(InputError, match="not from a run"):
        run(output)
    assert output.read_text() == "precious\n"


def test_other_settings_or_a_shortened_output_cannot_resume(output):
    run(output)
    with pytest.raises(InputError, match="seed 0"):
        run(output, settings={"seed": 1})

    output.write_text('{"n": 0}\n')
    with pytest.raises(InputError, match="cut short"):
        run(output)


def test_changed_and_repeated_items_fail(output):
    start = partial(nullcontext, square)
    run_batch([Item("a", 1, "old")], start, output, settings={})

    summary = run_batch([Item("a", 2, "new"), Item("b", 3), Item("b", 4)], start, output, settings={})

    assert numbers_in(output) == [1, 3]
    assert summary.failed == 2
    assert "has changed" in summary.first_failure


def test_two_runs_cannot_write_one_file(output):
    def intruding(numbers):
        run(output)

    assert "another run" in run(output, [1], intruding).first_failure


def test_shards_share_the_items_out_exactly(output):
    parts = [numbers_in(run(output, range(40), shard=Shard.parse(f"{i}/3")).output) for i in (1, 2, 3)]

    assert all(parts)
    assert sorted(n for part in parts for n in part) == list(range(40))


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "a/b", "-1/2", "1/0"])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(InputError, match="I/N"):
        Shard.parse(text)


def test_items_are_drawn_only_as_workers_need_them(output):
    drawn, lead = [], []

    def numbers():
        for n in range(200):
            drawn.append(n)
            yield n

    def watching(chunk):
        lead.append(len(drawn) - chunk[0])
        return square(chunk)

    run(output, numbers(), watching, workers=2, chunk=2)

    assert max(lead) <= 16
