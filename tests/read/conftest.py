import pytest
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
