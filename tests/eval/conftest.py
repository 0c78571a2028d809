import json

import pytest
from click.testing import CliRunner

from gridsight.cli import main


@pytest.fixture
def write_lines(tmp_path):
    def write(name, records):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


class Ran:
    def __init__(self, result, folder):
        self.status, self.stdout, self.stderr, self.folder = (
            result.exit_code,
            result.stdout,
            result.stderr,
            folder,
        )

    @property
    def scores(self):
        assert self.status == 0, self.stderr
        return json.loads((self.folder / "scores.json").read_text())

    @property
    def marks(self):
        assert self.status == 0, self.stderr
        return {mark["id"]: mark for mark in json.loads((self.folder / "marks.json").read_text())["marks"]}

    @property
    def predictions(self):
        return list(map(json.loads, (self.folder / "predictions.jsonl").read_text().splitlines()))


@pytest.fixture
def evaluate(tmp_path):
    """Runs `gridsight eval` with these arguments."""

    def run(*arguments, output="run", **settings):
        words = ["eval", *map(str, arguments), "-o", str(tmp_path / output)]
        return Ran(CliRunner().invoke(main, words, catch_exceptions=False, **settings), tmp_path / output)

    return run
