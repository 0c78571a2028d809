import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridsight.solve import METHODS, Solution

GROUNDED = METHODS["grounded"]
WORDS = st.text(st.sampled_from('ab 1,."[]\\é\n'), min_size=1, max_size=12)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(WORDS, max_size=3))
def test_training_target_is_read_back_as_it_was_written(values):
    solution = Solution("Compare a < b.", "if a < b:\n    print(a)", tuple(values))

    assert GROUNDED.parse(GROUNDED.target(solution)) == solution


@pytest.mark.parametrize(
    ("name", "solution"),
    [
        ("vision", Solution("It is not shown.", declined=True)),
        ("document", Solution("Add them.", answer=("159",))),
        ("spreadsheet", Solution(code="print(1 + 1)")),
    ],
)
def test_each_method_reads_its_own_targets(name, solution):
    assert METHODS[name].parse(METHODS[name].target(solution)) == solution


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("<code>\n```python\nprint(1)\n```\n</code>", Solution(code="print(1)")),
        ("<code>\n  x = 1\n  print(x)\n</code>", Solution(code="x = 1\nprint(x)")),
        ("Try this:\n```py\nprint(1)\n```", Solution(code="print(1)")),
        ("<think><answer>1</answer></think><answer>2</answer>", Solution(answer=("2",))),
        ("<think>perhaps <answer>1</answer>", Solution()),
        ("<answer>1,200</answer>", Solution(answer=("1,200",))),
        ("<answer>[1.50, 2]</answer>", Solution(answer=("1.50", "2"))),
        ("<answer>[a] note</answer>", Solution(answer=("[a] note",))),
        ("<code>print(1", Solution()),
    ],
)
def test_replies_are_read_as_models_really_write_them(reply, expected):
    assert GROUNDED.parse(reply) == expected


def test_fence_of_output_is_no_part_of_the_program():
    assert GROUNDED.parse("```python\nprint(df)\n```\nOutput:\n```\n314\n```").code == "print(df)"
