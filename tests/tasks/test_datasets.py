import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from published_sets import publish

from gridsight.cli import main
from gridsight.table import Span
from gridsight.tasks import read_examples
from gridsight.tasks.datasets import DATASETS

TRAIN = ("--split", "train")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def download(tmp_path):
    return lambda name: publish(name, tmp_path / name)


def run(name, folder, *options, output="out/examples.jsonl"):
    return CliRunner().invoke(main, ["import", name, str(folder), "-o", str(output), *options])


def imported(name, folder, *options):
    result = run(name, folder, *options)
    assert result.exit_code == 0, result.output
    return {e.id.removeprefix(f"{name}-"): e for e in read_examples("out/examples.jsonl")}, result


def refusal(result):
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    return line


def test_wtq_undoes_its_escapes_and_keeps_merged_headers(download):
    examples, result = imported("wtq", download("wtq"))

    assert examples["nt-0"].question == '"night owl" is on which labels?'
    assert examples["nt-0"].answers == ["Up|Down", "Sub way", "A\\n"]
    table = examples["nt-0"].load_table()
    assert (table.header_rows, table.spans) == (2, (Span(1, 1, 2, 1), Span(1, 2, 1, 2)))
    assert table.rows()[2] == ["Daybreak", "12", "40"]
    assert [examples[id].split for id in ("nt-0", "ns-0", "nu-0")] == ["train", "train", "test"]
    assert (examples["nt-0"].task, examples["nt-0"].license) == ("TQA", "CC-BY-SA-4.0")
    assert result.stdout == "Examples: 3 train, 1 test, in out/examples.jsonl\n"


def test_hitab_regions_are_cut_to_the_table_and_no_data_row_is_a_header(download):
    examples, _ = imported("hitab", download("hitab"))

    table = examples["a1"].load_table()
    assert (table.title, table.spans) == ("farms by region", (Span(1, 1, 2, 1), Span(1, 2, 1, 2)))
    assert table.to_frame().to_dict("records") == [
        {"region": "north", "farms 2011": 1450, "farms 2016": 1320}
    ]
    assert [(e.answers, e.split) for e in examples.values()] == [(["0"], "validation"), (["1450"], "train")]


def test_long_fraction_is_rounded_as_answers_are_unless_it_is_a_cell(download):
    folder = download("hitab")
    samples, table = folder / "data/train_samples.jsonl", folder / "data/tables/raw/7.json"
    samples.write_text(samples.read_text().replace("1450.0", "0.876264, 0.000123456, 51.123456"))
    table.write_text(table.read_text().replace("1320", "51.123456"))

    assert imported("hitab", folder)[0]["a1"].answers == ["0.8763", "0.0001235", "51.123456"]


def test_tabmwp_price_list_has_no_header_and_an_empty_leaf_keeps_its_row(download):
    prices, plot = imported("tabmwp", download("tabmwp"), *TRAIN)[0].values()

    assert (prices.load_table().header_rows, prices.unit, prices.choices) == (0, "$", None)
    table = plot.load_table()
    assert (table.header_rows, table.title, plot.choices) == (1, "Laps", ["yes", "no"])
    assert table.rows() == [["Stem", "Leaf"], ["2", "1, 4"], ["3", ""], ["4", "0"]]


def test_tatqa_carries_scale_paragraphs_and_every_shape_of_answer(download):
    examples, _ = imported("tatqa", download("tatqa"), *TRAIN)

    assert [e.answers for e in examples.values()] == [["-14.6"], ["2019", "2018"], ["0"]]
    assert [e.model_extra.get("scale") for e in examples.values()] == ["million", None, None]
    assert examples["q1"].context == "Costs fell.\nAmounts are in millions."
    assert examples["q1"].load_table().header_rows == 2


def test_tabfact_cells_are_split_at_hashes_with_no_quoting(download):
    examples, _ = imported("tabfact", download("tabfact"), *TRAIN)

    true, false = examples["2-100-1-0"], examples["2-100-1-1"]
    assert true.load_table().rows()[1:] == [["ann", "1", '"big , fast'], ["bo", "2", "-"]]
    assert (true.answers, false.answers, true.choices) == (["entailed"], ["refuted"], ["entailed", "refuted"])
    assert (true.task, true.context) == ("TFV", "river race")


def test_infotabs_keeps_the_third_label(download):
    examples, _ = imported("infotabs", download("infotabs"), *TRAIN)

    assert [e.answers for e in examples.values()] == [["entailed"], ["refuted"], ["neutral"]]
    first = examples["train-1"]
    assert (first.question, first.choices) == (
        'The "Lamp" has two hosts.',
        ["entailed", "refuted", "neutral"],
    )
    assert first.load_table().rows() == [["The Lamp"] * 2, ["Hosts", "Ada, Ben"], ["Began", "2004"]]


def test_fetaqa_titles_become_context(download):
    [example] = imported("fetaqa", download("fetaqa"), *TRAIN)[0].values()

    assert (example.id, example.context) == ("fetaqa-41", "Lake Regatta: Winners")
    assert example.answers == ["The Herons won the Lake Regatta in 2002."]


def test_wikisql_gold_ignores_case_and_reads_grouped_digits(download):
    examples, result = imported("wikisql", download("wikisql"), *TRAIN)

    assert [e.answers for e in examples.values()] == [["Évora"], ["2154"], ["2"], ["747.3333"]]
    assert "Skipped 1: its query returns nothing, or NULL. First: train.jsonl, record 4" in result.stderr


def test_wikisql_query_gives_its_gold_on_the_frame_that_a_program_sees(download):
    for example in imported("wikisql", download("wikisql"), *TRAIN)[0].values():
        with closing(sqlite3.connect(":memory:")) as db:
            example.load_table().to_frame().to_sql("data", db, index=False)
            [(value,)] = db.execute(example.sql)

        assert str(value).startswith(example.answers[0])


def test_spider_keeps_single_table_queries_without_nulls_and_never_writes(download):
    folder = download("spider")
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    examples, result = imported("spider", folder)

    assert [e.answers for e in examples.values()] == [["Ida"], ["3"], ["Ada", "31", "Cy", "27"], ["Ben"]]
    assert examples["train_spider-2"].answer_columns == 2
    assert examples["train_spider-1"].sql == "SELECT count(*) FROM singer"
    assert examples["train_spider-1"].load_table().rows()[2] == ["2", "Ben", "44.5", ""]
    for cause in ("does not use exactly one table", "returns nothing, or NULL", "fails"):
        assert f"Skipped 1: its query {cause}" in result.stderr
    assert before == {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DELETE FROM singer", "has no rows"),
        (
            "WITH n(i) AS (SELECT 4 UNION SELECT i + 1 FROM n WHERE i < 12500)"
            " INSERT INTO singer SELECT i, 'Di', 1, 'Ely' FROM n",
            "has over 50,000 cells",
        ),
    ],
)
def test_spider_table_that_cannot_be_drawn_is_skipped_and_not_cut(download, change, cause):
    folder = download("spider")
    with closing(sqlite3.connect(folder / "spider_data/database/choir/choir.sqlite")) as db:
        db.executescript(change)

    examples, result = imported("spider", folder)

    assert list(examples) == ["test-1"]
    assert f"its table {cause}" in result.stderr


@pytest.mark.parametrize("options", [(), TRAIN])
def test_test_table_under_another_name_stays_out_of_training(download, options):
    folder = download("wtq")
    shutil.copy(folder / "csv/201-csv/3.html", folder / "csv/200-csv/9.html")
    with (folder / "data/training.tsv").open("a") as file:
        file.write("nt-2\twhich ferry is first?\tcsv/200-csv/9.csv\tAurora\n")

    examples, result = imported("wtq", folder, *options)

    assert {id for id, e in examples.items() if e.split == "train"} == {"ns-0", "nt-0", "nt-1"}
    assert ("nu-0" in examples) == (not options)
    assert "Skipped 1: its table is held out of training" in result.stderr


def test_test_table_of_another_set_stays_out_of_training(download):
    run("wtq", download("wtq"), "--split", "test", output="test/wtq.jsonl")

    examples, result = imported("tabfact", download("tabfact"), *TRAIN, "--held-out", "test/wtq.jsonl")

    assert list(examples) == ["2-100-1-0", "2-100-1-1"]
    assert "Skipped 2: its table is held out of training" in result.stderr


@pytest.mark.parametrize("name", DATASETS)
def test_every_example_has_its_own_id_a_table_and_a_licence_whatever_its_split(download, name):
    run(name, download(name))
    examples = list(read_examples("out/examples.jsonl"))

    assert len({e.id for e in examples}) == len(examples)
    assert {e.split == "train" for e in examples} == {True, False}
    assert all(e.benchmark == name and e.license and e.load_table().width > 1 for e in examples)


def test_broken_records_are_counted_and_the_rest_go_on(download):
    folder = download("hitab")
    file = folder / "data/train_samples.jsonl"
    good = json.loads(file.read_text())
    broken = [good | {"table_id": "lost"}, good | {"answer": []}, {"id": "x"}, ["a list"]]
    file.write_text("\n".join(["{torn", *map(json.dumps, [*broken, good])]))

    examples, result = imported("hitab", folder)

    assert list(examples) == ["b2", "a1"]
    assert (
        "Skipped 3: it is not in the published format. First: train_samples.jsonl, record 1" in result.stderr
    )
    assert "Skipped 1: its table cannot be read" in result.stderr
    assert "Skipped 1: it has no question or no answer" in result.stderr
    assert "neither imported nor held out: test_samples.jsonl" in result.stderr


@pytest.mark.parametrize("name", DATASETS)
def test_wrong_folder_names_the_file_and_where_it_is_published(name, tmp_path):
    line = refusal(run(name, tmp_path))

    assert "train" in line.partition(" Get ")[0].removeprefix(f"Error: There is no {tmp_path}")
    assert "https://" in line
    assert not list(tmp_path.iterdir())


def test_packed_tables_are_named_with_the_remedy(download):
    folder = download("hitab")
    shutil.rmtree(folder / "data/tables")

    assert "unpack data/tables.zip" in refusal(run("hitab", folder))


def test_inner_folder_and_the_printed_name_work_too(download):
    assert run("TAT-QA", download("tatqa") / "dataset_raw").stdout.startswith("Examples: 3 train")


@pytest.mark.parametrize(
    ("name", "file", "content", "message"),
    [
        ("tatqa", "dataset_raw/tatqa_dataset_train.json", '[{"table": ', "is not in the published format"),
        ("tabmwp", "data/tabmwp/problems_train.json", "[]", "is not in the published format"),
        ("fetaqa", "data/fetaQA-v1_train.jsonl", "<html>Sign in</html>", "No record could be used"),
        ("wikisql", "data/train.tables.jsonl", None, "train.tables.jsonl. Get WikiSQL"),
    ],
)
def test_broken_download_leaves_the_earlier_import_whole(download, tmp_path, name, file, content, message):
    folder, output = download(name), tmp_path / "out/examples.jsonl"
    run(name, folder)
    before = output.read_bytes()
    (folder / file).write_text(content) if content else (folder / file).unlink()

    assert message in refusal(run(name, folder, *TRAIN))
    assert output.read_bytes() == before


def test_only_an_earlier_import_of_the_same_set_is_overwritten(download):
    folder = download("wikisql")
    source = folder / "data/train.tables.jsonl"
    before = source.read_bytes()

    assert "would be lost" in refusal(run("wikisql", folder, output=source))
    assert source.read_bytes() == before
    assert run("wikisql", folder).exit_code == run("wikisql", folder).exit_code == 0
    assert "would be lost" in refusal(run("fetaqa", download("fetaqa")))
    assert "is an input" in refusal(run("wikisql", folder, "--held-out", "out/examples.jsonl"))


def test_output_can_be_moved_and_stores_each_table_once(download, tmp_path):
    folder = download("wtq")
    run("wtq", folder)
    shutil.rmtree(folder)
    moved = (tmp_path / "out").rename(tmp_path / "moved")

    assert [e.load_table().height for e in read_examples(moved / "examples.jsonl")] == [4] * 4
    assert len(list((moved / "examples-tables").iterdir())) == 2
