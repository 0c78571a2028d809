import json
import shutil
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner
from PIL import Image

from gridsight.cli import main
from gridsight.render import LOOKS, WEAR
from gridsight.render.studio import Style
from gridsight.table import formats
from gridsight.tasks import read_examples

FRUIT = "| Fruit | Qty |\n|---|---|\n| Fig | 4 |\n| Kiwi | 7 |\n"
FRUIT_HTML = "<table><tr><th>FRUIT<th>Qty<tr><td>Kiwi<td>7<tr><td>Fig<td>4</table>"
FILES = {
    "fruit.md": FRUIT,
    "fruit.tex": r"\begin{tabular}{lr} Town & Pop \\ \hline Ash & 68 \\ \end{tabular}",
    "two.html": "<table><tr><th colspan=2>2024<tr><td>a<td>b</table><table><tr><th>X<tr><td>1</table>",
    "broken.html": "<p>No table here.</p>",
    "tofu.md": "| A |\n|---|\n| &#x2FFF0; |\n",
    "wide.csv": "\n".join(",".join(f"Value{r}x{c}" for c in range(30)) for r in range(70)),
}
QUESTIONS = [
    {
        "id": "q1",
        "table": "stock/fruit.html",
        "question": "Figs?",
        "answers": ["4"],
        "license": "CC0",
        "n": 1,
    },
    {"id": "../q2", "table": FRUIT, "question": "Kiwis?", "answers": ["7"], "split": "test"},
    {"id": "q3", "table": "stock/fruit.html", "question": "Total?", "answers": ["11"], "split": "train"},
]


def render(*arguments, **environment):
    return CliRunner().invoke(main, ["render", *map(str, arguments)], env=environment)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("render")
    write(root / "tables", FILES)
    write(root, {"stock/fruit.html": FRUIT_HTML, "questions.jsonl": "\n".join(map(json.dumps, QUESTIONS))})
    out = root / "out"
    result = render(
        root / "tables", root / "questions.jsonl", "-o", out, "--workers", 1, GRIDSIGHT_LOOK="web"
    )
    return result, out, {example.id: example for example in read_examples(out / "examples.jsonl")}


def test_bad_tables_are_logged_and_the_rest_are_drawn(run):
    result, out, _ = run

    causes = {f["key"]: f["cause"] for f in map(json.loads, (out / "examples.failures.jsonl").open())}
    assert result.exit_code == 1 and "2 failed" in result.stderr
    assert "No table" in causes["broken"] and "U+2FFF0" in causes["tofu"]
    names = {path.stem for path in (out / "images").iterdir()}
    assert names == {"fruit", "fruit~2", "two", "two.t2", "wide", "q1", "---q2"}
    assert Image.open(out / "contact-sheet.png").width > 1000


def test_each_image_has_its_truth_and_all_tasks(run):
    _, out, examples = run

    mine = [example for example in examples.values() if example.image == "images/fruit.png"]
    truth = json.loads((out / "truth/fruit.json").read_text())
    assert [example.task for example in mine] == ["TR", "TR", "TR", "TSD", "TCE", "TCL", "MCD", "RCE"]
    assert (list(Image.open(mine[0].image_path).size), truth["look"]) == (truth["size"], "web")
    assert [line["text"] for line in truth["lines"]] == ["Fruit", "Qty", "Fig", "4", "Kiwi", "7"]
    for example in mine[:3]:
        [table] = formats.parse(example.answers[0], example.table_format)
        assert table.rows() == example.load_table().rows() == [["Fruit", "Qty"], ["Fig", "4"], ["Kiwi", "7"]]


def test_questions_are_carried_and_share_their_tables_image(run):
    _, _, examples = run

    assert examples["q1"].image == examples["q3"].image == "images/q1.png"
    assert (examples["q1"].question, examples["q1"].answers, examples["q1"].n) == ("Figs?", ["4"], 1)
    assert examples["q1.TSD"].license == "CC0"


def test_a_held_out_table_is_held_out_in_every_form(run):
    _, _, examples = run

    assert {examples[name].split for name in ("q1", "../q2", "q3", "q1.html", "fruit.TSD")} == {"test"}


def test_illegible_images_and_lost_merges_are_flagged(run):
    _, out, examples = run

    assert (out / "illegible.txt").read_text() == "images/wide.png\n"
    assert examples["wide.TSD"].illegible
    assert [name for name, example in examples.items() if "merges_lost" in example.model_extra] == [
        "two.markdown"
    ]


def test_a_bad_table_spares_the_others_in_its_file_and_is_tried_again(tmp_path):
    write(tmp_path, {"three.md": "\n".join([FRUIT, FILES["tofu.md"], FRUIT.replace("Fig", "Yam")])})
    out = tmp_path / "out"

    for _ in range(2):
        result = render(tmp_path / "three.md", "-o", out, "--workers", 1)

        sizes = [example.id for example in read_examples(out / "examples.jsonl") if example.task == "TSD"]
        assert sizes == ["three.TSD", "three.t3.TSD"]
        assert "1 failed" in result.stderr and "three.t2: No installed font" in result.stderr


def test_gold_is_what_the_image_shows_and_the_folder_can_move(tmp_path):
    doubled = "<table><tr><th colspan=2>Fruit<th>Qty<tr><td colspan=2 rowspan=2>Fig<td rowspan=2>4<tr>"
    doubled += "<tr><td colspan=3>End</table>"
    question = {"id": "q", "table": doubled, "other_table": "b.md", "question": "?", "answers": ["Qty"]}
    write(tmp_path, {"in/b.md": FRUIT, "in/q.jsonl": json.dumps(question)})
    seed = next(seed for seed in range(999) if Style(seed).look_for("q").uppercase_header)

    render(tmp_path / "in/q.jsonl", "-o", tmp_path / "out", "--workers", 1, "--seed", seed)
    shutil.rmtree(tmp_path / "in")

    examples = {
        e.id: e for e in read_examples((tmp_path / "out").rename(tmp_path / "new") / "examples.jsonl")
    }
    assert examples["q"].load_table().rows() == [["Fruit", "Qty"], ["Fig", "4"], ["End", "End"]]
    assert (examples["q.TSD"].answers, examples["q.MCD"].answers) == (["3", "2"], ["(3, 1) to (3, 2)"])
    assert examples["q"].load_other_table().rows()[1] == ["Fig", "4"]


def contents(folder):
    lines = sorted(line for path in folder.glob("examples*.jsonl") for line in path.read_text().splitlines())
    return lines, {path.name: path.read_bytes() for path in folder.glob("*/*")}


def test_killed_and_sharded_runs_give_what_a_whole_run_gives(tmp_path):
    job = ["--generate", "11", "--copies", "2", "--seed", "3", "--wear", "mixed", "--workers"]
    killed = tmp_path / "killed"
    command = [
        sys.executable,
        "-c",
        "from gridsight.cli import main; main()",
        "render",
        *job,
        "1",
        "-o",
        killed,
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(killed.glob("images/*"))) < 17:
            time.sleep(0.02)
        process.kill()

    resumed = render(*job, 2, "-o", killed)
    shards = [render(*job, 1, "-o", tmp_path / "sharded", "--shard", f"{i}/2") for i in (1, 2)]

    assert "Kept from an earlier run" in resumed.stderr
    assert [result.exit_code for result in (resumed, *shards)] == [0, 0, 0]
    assert len(list(killed.glob("images/*"))) == 22
    assert contents(killed) == contents(tmp_path / "sharded")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o out", "nothing to render"),
        ("absent.html -o out", "no file or folder"),
        ("a.md -o out --look neon", "no look named 'neon'"),
        ("a.md -o out --wear rain", "no wear named 'rain'"),
        ("a.md -o out --browser /no/such/chrome", "no browser at"),
        ("a.md -o mine", "could be overwritten"),
        ("data/examples.jsonl -o data", "where this run would write"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, monkeypatch, arguments, message):
    write(
        tmp_path,
        {"a.md": FRUIT, "mine/images/a.png": "mine", "data/examples.jsonl": json.dumps(QUESTIONS[1])},
    )
    monkeypatch.chdir(tmp_path)

    result = render(*arguments.split())

    assert result.exit_code == 1
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_help_names_every_look_and_wear():
    assert all(name in render("--help").output for name in LOOKS + WEAR)


def test_a_missing_extra_is_named_before_anything_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "faker", None)

    result = CliRunner().invoke(main, ["render", "--generate", "2", "-o", str(tmp_path / "out")])

    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "gridsight[render]" in result.stderr
