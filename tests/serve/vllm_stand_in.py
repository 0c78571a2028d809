"""Takes `vllm serve`'s place. It notes how it was started, and is healthy only at the third try."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

arguments = sys.argv[1:]
with Path(os.environ["STAND_IN_NOTES"]).open("a") as notes:
    print(
        json.dumps({"pid": os.getpid(), "arguments": arguments, "environment": dict(os.environ)}), file=notes
    )
if "--fail" in arguments:
    sys.exit("CUDA out of memory")


def value(flag):
    return arguments[arguments.index(flag) + 1]


class Handler(BaseHTTPRequestHandler):
    checks = 0

    def do_GET(self):
        if self.path == "/health":
            Handler.checks += 1
            return self.reply({}, 200 if Handler.checks > 2 else 503)
        base, adapter = value("--served-model-name"), json.loads(value("--lora-modules"))["name"]
        models = [{"id": base, "max_model_len": 4096}, {"id": adapter, "parent": base, "max_model_len": None}]
        self.reply({"data": models})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_adapter = request["model"] == json.loads(value("--lora-modules"))["name"]
        text = f"<answer>{'teal' if is_adapter else 'grey'} {request['max_tokens']}</answer>"
        self.reply({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})

    def reply(self, body, status=200):
        has_key = self.headers["Authorization"] == f"Bearer {os.environ['VLLM_API_KEY']}"
        self.send_response(status if has_key or self.path == "/health" else 401)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


HTTPServer((value("--host"), int(value("--port"))), Handler).serve_forever()
