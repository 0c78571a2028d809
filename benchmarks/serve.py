"""The time that `gridsight serve` adds to a `vision` request, beside the same request sent to the model.

python benchmarks/serve.py [--requests N]
"""

import argparse
import io
import json
import statistics
import sys
import time
from http.client import HTTPConnection

from PIL import Image
from serve_upstream import SCREENSHOT, Upstream, about_image

WARM_UP = 5


def variant(number: int, mode: str = "RGB", alpha: int = 255) -> bytes:
    """The screenshot as a file that the server has not seen."""
    image = Image.open(io.BytesIO(SCREENSHOT)).convert(mode)
    image.putpixel((0, 0), (number % 256, number // 256 % 256, 0, alpha)[: len(mode)])
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


IMAGES = {
    "asked about before": lambda _: SCREENSHOT,
    "new each time": variant,
    "new, with an unused alpha channel": lambda number: variant(number, "RGBA"),
    "new, with transparency": lambda number: variant(number, "RGBA", 0),
}


def timed(connection: HTTPConnection, body: bytes, expected: int) -> float:
    start = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
    reply = connection.getresponse().read()
    elapsed = time.perf_counter() - start
    if str(expected) not in json.loads(reply)["choices"][0]["message"]["content"]:
        sys.exit(f"Wrong reply: {reply!r}")
    return 1000 * elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=300, help="of each kind")
    count = parser.parse_args().requests + WARM_UP
    with Upstream() as upstream, upstream.gateway() as server:
        ways = [
            HTTPConnection("127.0.0.1", upstream.port),
            HTTPConnection(server.url.removeprefix("http://")),
        ]
        width, height = Image.open(io.BytesIO(SCREENSHOT)).size
        print(f"Milliseconds for a screenshot of {width} x {height}. The added time includes the sandbox.\n")
        print("| image | model alone | through gridsight | added, median | added, 95th percentile |")
        print("| --- | --- | --- | --- | --- |")
        for name, image_for in IMAGES.items():
            pairs = []
            for ticket in range(count):
                body = json.dumps(about_image(image_for(ticket), ticket)).encode()
                pairs.append([timed(way, body, 60 + ticket) for way in ways])
            del pairs[:WARM_UP]
            direct, through = map(statistics.median, zip(*pairs, strict=True))
            added = statistics.quantiles([ours - theirs for theirs, ours in pairs], n=20, method="inclusive")
            print(f"| {name} | {direct:.1f} | {through:.1f} | {added[9]:.1f} | {added[18]:.1f} |")


if __name__ == "__main__":
    main()
