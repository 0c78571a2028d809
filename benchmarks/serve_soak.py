"""Many clients for minutes, with every reply checked; then the sandbox and the model are killed under load.

python benchmarks/serve_soak.py [--seconds 300] [--clients 64]

It fails on any 5xx, lost or wrong reply in the soak, on growing memory, or if service does not come back.
"""

import argparse
import itertools
import json
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

import psutil
from serve_upstream import SCREENSHOT, Serving, Upstream, about_image, wait_until

MOST_GROWTH = 0.05


def request_for(ticket: int) -> dict:
    """In turn: `vision`, a screenshot that is read, a table never seen before, and ordinary chat."""
    kind, question = ticket % 4, f"Total staff, plus ticket {ticket}?"
    if kind < 2:
        body = about_image(SCREENSHOT, ticket) | ({"model": "gridsight"} if kind else {})
    else:
        table = f"Shop,Staff\nNo. {ticket},25\nOther,35\n\n" if kind == 2 else ""
        body = {"messages": [{"role": "user", "content": table + question}]}
    return body | {"stream": ticket // 4 % 2 == 1}


def outcome_of(connection: HTTPConnection, ticket: int) -> str:
    body = request_for(ticket)
    try:
        connection.request(
            "POST", "/v1/chat/completions", json.dumps(body), {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        text = response.read().decode()
    except (OSError, HTTPException):
        connection.close()
        return "lost"
    if response.status != 200:
        return f"HTTP {response.status}"
    if not body["stream"]:
        said = json.loads(text)["choices"][0]["message"]["content"]
    elif text.endswith("data: [DONE]\n\n"):
        chunks = [json.loads(event.removeprefix("data: ")) for event in text.split("\n\n")[:-2]]
        said = "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks)
    else:
        return "error in the stream"
    if said.startswith("Cannot tell"):
        return "cannot tell"
    return "right" if said.partition("\n")[0] == str(60 + ticket) else "wrong"


class Load:
    def __init__(self, server: Serving, clients: int) -> None:
        #: Each request's start, seconds and outcome.
        self.records: list[tuple[float, float, str]] = []
        self._tickets, self._over = itertools.count(), threading.Event()
        address = server.url.removeprefix("http://")
        self._threads = [threading.Thread(target=self._client, args=(address,)) for _ in range(clients)]

    def __enter__(self) -> "Load":
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        for thread in self._threads:
            thread.join()

    def _client(self, address: str) -> None:
        connection = HTTPConnection(address, timeout=120)
        while not self._over.is_set():
            start = time.monotonic()
            outcome = outcome_of(connection, next(self._tickets))
            self.records.append((start, time.monotonic() - start, outcome))

    def outcomes(self, since: float = 0) -> Counter[str]:
        return Counter(outcome for start, _, outcome in list(self.records) if start >= since)


def soak(server: Serving, clients: int, seconds: float) -> bool:
    gateway, samples = psutil.Process(server.process.pid), []
    with Load(server, clients) as load:
        for _ in range(50):
            time.sleep(seconds / 50)
            samples.append(sum(p.memory_info().rss for p in (gateway, *gateway.children())) / 1e6)
    fifths = [statistics.median(samples[start : start + 10]) for start in range(0, 50, 10)]
    waits = statistics.quantiles([1000 * wait for _, wait, _ in load.records], n=100, method="inclusive")
    rate = len(load.records) / seconds
    print(f"{clients} clients for {seconds:g} s: {dict(load.outcomes())}, {rate:.0f} a second")
    print(f"Reply time: median {waits[49]:.0f} ms, 99th percentile {waits[98]:.0f} ms")
    print(f"MB in each fifth of the run, sandbox server included: {', '.join(f'{mb:.0f}' for mb in fifths)}")
    # The first fifth loads libraries and fills the store of read files.
    return load.outcomes().keys() == {"right"} and fifths[-1] <= fifths[1] * (1 + MOST_GROWTH)


def survives(server: Serving, victim: str, kill: Callable[[], None]) -> bool:
    with Load(server, 8) as load:
        wait_until(lambda: len(load.records) > 16)
        kill()
        killed = time.monotonic()
        wait_until(lambda: load.outcomes(killed).total() > 32)
    print(f"Killing {victim}: {dict(load.outcomes())}; begun afterwards: {dict(load.outcomes(killed))}")
    return load.outcomes(killed).keys() == {"right"} and not load.outcomes().keys() & {"lost", "wrong"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clients", type=int, default=64)
    options = parser.parse_args()
    with Upstream() as upstream, upstream.gateway() as server:
        gateway = psutil.Process(server.process.pid)

        def kill_workers() -> None:
            for worker in gateway.children()[0].children():
                with suppress(psutil.NoSuchProcess):
                    worker.kill()

        def restart_model() -> None:
            upstream.__exit__()
            time.sleep(3)
            upstream.__enter__()

        victims = {
            "the sandbox's workers": kill_workers,
            "the sandbox's server": lambda: gateway.children()[0].kill(),
            "the model, which is back 3 s later": restart_model,
        }
        passed = [soak(server, options.clients, options.seconds)]
        passed += [survives(server, victim, kill) for victim, kill in victims.items()]
        if not all(passed) or "Traceback" in server.log:
            sys.exit(f"Failed.\n{server.log}")


if __name__ == "__main__":
    main()
