import json
from importlib.metadata import distribution

import pytest
from printing import printer
from screenshots import photographer

import gridsight
from gridsight.models.runtime import open_session


@pytest.fixture(scope="module")
def photograph():
    with photographer() as photograph:
        yield photograph


@pytest.fixture
def read(tmp_path):
    def read(image, name="table.png", recogniser=None, **saving):
        image.save(tmp_path / name, **saving)
        return gridsight.load(tmp_path / name, recogniser=recogniser)

    return read


@pytest.fixture(scope="module")
def ppocr(tmp_path_factory):
    """The weights in rapidocr's wheel, laid out as in their maker's repository."""
    weights = distribution("rapidocr").locate_file("rapidocr/models/PP-OCRv6_rec_small.onnx")
    characters = open_session(str(weights)).get_modelmeta().custom_metadata_map["character"].splitlines()
    folder = tmp_path_factory.mktemp("ppocr")
    (folder / "inference.onnx").symlink_to(weights)
    settings = json.dumps({"PostProcess": {"character_dict": characters}}, ensure_ascii=False)
    (folder / "inference.yml").write_text(settings, encoding="utf-8")
    return str(folder)


@pytest.fixture(scope="module")
def to_pdf():
    with printer() as to_pdf:
        yield to_pdf


@pytest.fixture
def printed(to_pdf, tmp_path):
    def printed(*page, **options):
        (tmp_path / "page.pdf").write_bytes(to_pdf(*page, **options))
        return tmp_path / "page.pdf"

    return printed
