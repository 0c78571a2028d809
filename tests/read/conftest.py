import pytest
from printing import printer
from screenshots import photographer

import gridsight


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
def to_pdf():
    with printer() as to_pdf:
        yield to_pdf


@pytest.fixture
def printed(to_pdf, tmp_path):
    def printed(*page, **options):
        (tmp_path / "page.pdf").write_bytes(to_pdf(*page, **options))
        return tmp_path / "page.pdf"

    return printed
