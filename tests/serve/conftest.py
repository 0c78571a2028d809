import shutil

import pytest
from model_server import ModelServer
from playwright.sync_api import sync_playwright
from serving import Serving


@pytest.fixture(scope="package")
def _models():
    with ModelServer("Hello", models=["writer"]) as text, ModelServer("Hello", models=["seer"]) as vision:
        yield text, vision


@pytest.fixture
def text_model(_models):
    _models[0].script("Hello")
    return _models[0]


@pytest.fixture
def vision_model(_models):
    _models[1].script("Hello")
    return _models[1]


@pytest.fixture(scope="package")
def server(_models):
    with Serving("--base-url", _models[0].url, "--vision-base-url", _models[1].url) as serving:
        yield serving
        assert "Traceback" not in serving.log


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
