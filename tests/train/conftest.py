import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from gridsight.cli import main
from gridsight.train import Recipe, load_recipe
from gridsight.train.random_model import save_trainable_tiny


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """The shipped tiny recipe, run once as a user would."""
    folder = tmp_path_factory.mktemp("tiny") / "run"
    result = CliRunner().invoke(main, ["train", "tiny", "-o", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    assert result.stdout == f"{folder / 'model'}\n"
    return folder


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    return save_trainable_tiny(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="session")
def shipped():
    """The tiny recipe's examples."""
    return load_recipe("tiny").reasoning.data[0]


@pytest.fixture
def fruit(shipped):
    """An annotated example that can be copied anywhere."""
    example = json.loads(shipped.read_text().splitlines()[1])
    return example | {"image": str(shipped.with_name(example["image"]))}


@pytest.fixture
def write(tmp_path):
    def write(examples, name="examples.jsonl"):
        numbered = [example | {"id": f"e{number}"} for number, example in enumerate(examples)]
        (tmp_path / name).write_text("\n".join(map(json.dumps, numbered)))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def recipe(base, shipped):
    """Makes a recipe of quick stages, each given as a dict of what differs."""

    def recipe(**fields):
        quick = {"data": [shipped], "batch": 2, "learning_rate": 3e-3}
        stages = {
            name: quick | fields[name] for name in ("recognition", "reasoning", "grpo") if name in fields
        }
        return Recipe.model_validate({"model": str(base), "precision": "float32"} | fields | stages)

    return recipe


@pytest.fixture(scope="session")
def read_log():
    return lambda stage: [json.loads(line) for line in Path(stage, "log.jsonl").read_text().splitlines()]
