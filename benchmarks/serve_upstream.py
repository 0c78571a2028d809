"""A model that answers at once, in a process of its own, for the benchmarks of `gridsight serve`.

Its answer holds the ticket number of the request, so that a reply to the wrong client would show.
"""

import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from model_server import ModelServer
from serving import EXAMPLES, Serving, image_part, program, text_part, wait_until

__all__ = ["SCREENSHOT", "Serving", "Upstream", "about_image", "wait_until"]

SCREENSHOT = (EXAMPLES / "cafes.png").read_bytes()


def about_image(png: bytes, ticket: int) -> dict:
    """A `vision` request, whose answer is 60 more than its ticket."""
    content = [image_part(png), text_part(f"Total staff, plus ticket {ticket}?")]
    return {"model": "gridsight-vision", "messages": [{"role": "user", "content": content}]}


def reply(request: dict) -> str:
    # The first, since a request to repair a program that was killed comes after it.
    content = next(message["content"] for message in request["messages"] if message["role"] == "user")
    text = content if isinstance(content, str) else content[-1]["text"]
    ticket = int(re.findall(r"ticket (\d+)", text)[-1])
    if "Question:" in text:
        return program(f"print(df['Staff'].sum() + {ticket})", 60 + ticket)
    if text is content:
        return str(60 + ticket)
    return program(f"staff = [6, 9, 7, 11, 4, 8, 5, 10]\nprint(sum(staff) + {ticket})", 60 + ticket)


class Upstream:
    def __init__(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> "Upstream":
        self._process = subprocess.Popen([sys.executable, __file__, str(self.port)], stdout=subprocess.PIPE)
        self._process.stdout.readline()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def gateway(self) -> Serving:
        return Serving("--base-url", self.url, "--vision-base-url", self.url)


if __name__ == "__main__":
    with ModelServer(reply, port=int(sys.argv[1])) as server:
        print(flush=True)
        while not threading.Event().wait(1):
            server.script(reply)  # Forgets the requests so far.
