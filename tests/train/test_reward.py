import pytest

from gridsight.models import Reply
from gridsight.solve import Audience
from gridsight.tasks import Example
from gridsight.train.reward import is_right, is_well_formed

TABLE = "| Fruit | Kg |\n| --- | --- |\n| Fig | 4 |\n| Plum | 3 |\n"
READ = "import pandas as pd\ndf = pd.read_csv('data.csv')\n"


def tagged(code, answer):
    return f"<reason>Add.</reason>\n<code>\n{code}\n</code>\n<answer>{answer}</answer>"


@pytest.mark.parametrize(
    ("method", "text", "fields", "expected"),
    [
        ("vision", tagged("print(4 + 3.0)", "8"), {}, True),
        ("vision", tagged("print(4 + 4)", "7"), {}, False),
        ("vision", tagged("print(1 / 0)", "7"), {}, True),
        ("vision", "7", {}, False),
        ("vision", "", {"task": "RCE", "answers": [""]}, False),
        ("vision", tagged("print([3, 2])", ""), {"task": "TSD", "answers": ["3", "2"]}, True),
        ("vision", tagged("print([2, 3])", ""), {"task": "TSD", "answers": ["3", "2"]}, False),
        ("vision", tagged("print([2, 3])", ""), {"answers": ["3", "2"]}, True),
        ("grounded", tagged("print(df['Kg'].sum())", ""), {}, True),
        ("spreadsheet", READ + "print(df['Kg'].sum())", {}, True),
        ("spreadsheet", READ + "print(df[df['Kg'] > 3])", {"answers": ["Fig", "4"]}, True),
        ("document", "4 and 3 make 7.\nTherefore, 7", {}, True),
        ("document", "It is 7 or so.\nTherefore, 8", {}, False),
    ],
)
def test_accuracy_goes_to_the_answer_that_ask_would_give(fruit, method, text, fields, expected):
    example = Example(**fruit | {"table": TABLE} | fields)

    assert is_right(Reply(text), example, method, Audience(sees_images=True)) == expected


def test_a_rewarded_program_cannot_read_the_answers(fruit, write):
    code = f"import json\nprint(json.load(open({str(write([fruit]))!r}))['answers'][0])"

    assert not is_right(Reply(tagged(code, "")), Example(**fruit), "vision", Audience(sees_images=True))


@pytest.mark.parametrize(
    ("method", "text", "needs_code", "expected"),
    [
        ("vision", tagged("print(7)", "7"), True, True),
        ("vision", tagged("print(7, 8)", "[7, 8]").replace("\n<", "<"), True, True),
        ("vision", "Sure! " + tagged("print(7)", "7"), True, False),
        ("vision", tagged("print(7)", "7") * 2, True, False),
        ("vision", tagged("print(7)", ""), True, False),
        ("vision", "<answer>7</answer>", True, False),
        ("vision", tagged("", "7"), True, False),
        ("vision", tagged("", "7"), False, True),
        ("document", "Add.\nTherefore, 7", True, True),
        ("document", "7", True, False),
        ("spreadsheet", "print(df)", True, True),
        ("spreadsheet", "I would print it", True, False),
    ],
)
def test_format_is_that_of_a_training_target(method, text, needs_code, expected):
    assert is_well_formed(Reply(text), method, needs_code) == expected


def test_a_reply_that_was_cut_off_is_not_well_formed():
    assert not is_well_formed(Reply(tagged("print(7)", "7"), finished=False), "vision", True)
