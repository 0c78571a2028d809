import pytest

from gridsight.render import Camera


@pytest.fixture(scope="module")
def camera():
    with Camera() as camera:
        yield camera
