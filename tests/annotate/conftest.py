import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from gridsight.cli import main

FERRIES = (
    "Ferry,Port,Built,Seats\nAlba,Oslo,1994,950\nBrisa,Cork,2003,820\n"
    "Cleo,Oslo,1987,640\nDora,Bari,2011,410\nEcho,Cork,1999,775\n"
)


@dataclass
class Run:
    result: object
    output: Path

    def lines(self, suffix):
        return [json.loads(line) for line in self.output.with_suffix(suffix).read_text().splitlines()]

    @property
    def kept(self):
        return self.lines(".jsonl")

    @property
    def rejects(self):
        return self.lines(".rejects.jsonl")

    @property
    def causes(self):
        return [reject["rejected_for"] for reject in self.rejects]


@pytest.fixture
def annotate(tmp_path):
    """Runs the command on examples that have the ferries' table unless they say otherwise."""
    (tmp_path / "table.png").write_bytes(Path("examples/squad.png").read_bytes())

    def run(examples, server, *options, output="out.jsonl", status=0):
        lines = (json.dumps({"id": f"e{n}", "table": FERRIES} | e) for n, e in enumerate(examples))
        (tmp_path / "in.jsonl").write_text("\n".join(lines))
        url = ["--base-url", server.url] if server else []
        arguments = [tmp_path / "in.jsonl", "-o", tmp_path / output, *url, *options]
        result = CliRunner().invoke(main, ["annotate", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return Run(result, tmp_path / output)

    return run
