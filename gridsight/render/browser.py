"""Chromium, held to one blank page that can run no script of its own and make no request."""

import base64
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import numpy as np

from gridsight.errors import SetupError, require_extra

_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    "--disable-gpu",
    "--disable-lcd-text",
    "--force-color-profile=srgb",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_PAGE = """<!doctype html><meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'unsafe-inline'"><style>
html{overflow:hidden}
body{margin:0;white-space:pre-line;hyphens:none;font-variant-ligatures:no-contextual}
/* A layer of its own makes a table's pixels the same wherever on the page it lies. */
body>div{position:absolute;width:max-content;box-sizing:border-box;contain:paint;will-change:transform}
.natural td{width:auto}
</style><body>"""


class Page:
    def __init__(self, page: Any) -> None:
        # A call to a crashed page is never answered; closing the page makes it fail instead.
        page.on("crash", lambda crashed: crashed.context.close())
        page.set_content(_PAGE)
        self._cdp = page.context.new_cdp_session(page)
        self._evaluate((files(__package__) / "page.js").read_text(encoding="utf-8"))

    def call(self, function: str, *arguments: object) -> Any:
        """Call a function of page.js. One string each way is far quicker than Playwright's own encoding."""
        return json.loads(self._evaluate(f"JSON.stringify({function}(...{json.dumps(arguments)}) ?? null)"))

    def capture(self, width: int, height: int) -> np.ndarray:
        """The RGB pixels of the page's top-left corner."""
        import cv2

        self._cdp.send(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False},
        )
        png = base64.b64decode(self._cdp.send("Page.captureScreenshot", {"optimizeForSpeed": True})["data"])
        return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB))

    def _evaluate(self, expression: str) -> str:
        reply = self._cdp.send("Runtime.evaluate", {"expression": expression})
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"]["description"])
        return reply["result"].get("value", "")


@contextmanager
def open_page(browser: str | None = None) -> Iterator[Page]:
    """`browser` is a path or a command; without it, Chromium on PATH, and then Playwright's own."""
    require_extra("render", "playwright")
    from playwright.sync_api import Error, sync_playwright

    path = next(filter(None, map(shutil.which, [browser] if browser else _NAMES)), None)
    if browser and not path:
        raise SetupError(f"There is no browser at {browser}. Give --browser the path of Chromium or Chrome.")
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=_FLAGS, handle_sigint=False)
        except Error as error:
            cause = (
                f"{path} did not start ({error.message.splitlines()[0]})" if path else "No Chromium started"
            )
            raise SetupError(f"{cause}. Install one with: playwright install --with-deps chromium") from error
        try:
            yield Page(chromium.new_page(offline=True, no_viewport=True))
        finally:
            chromium.close()
