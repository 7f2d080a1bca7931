"""Our side of `mlx:`, against a stand-in for mlx-lm with the parts that the child uses."""

import http.client
import json
import os
import socket
import sys

import pytest

from assay.models.engine import hub

STAND_IN = """
    import json, os, sys, threading
    from http.server import BaseHTTPRequestHandler
    from pathlib import Path
    from types import SimpleNamespace

    LRUPromptCache = dict

    def process_message_content(messages):
        pass

    class Tokenizer:
        def apply_chat_template(self, messages, **options):
            return " ".join(message["content"] for message in messages)

        def encode(self, text, **options):
            return text.split()

    class ResponseGenerator:
        def __init__(self, provider, cache):
            self.is_healthy = "llama" in Path(provider.folder, "config.json").read_text()
            if self.is_healthy:
                provider.tokenizer = Tokenizer()
            else:
                print("ValueError: Model type not supported.", file=sys.stderr, flush=True)

        def join(self):
            threading.Event().wait()

    class APIHandler(BaseHTTPRequestHandler):
        def __init__(self, generator, *request):
            super().__init__(*request)

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with open("heard.jsonl", "a") as log:
                print(json.dumps(body | {"address": self.server.server_address}), file=log)
            prompt = body["messages"][-1]["content"]
            if prompt == "hang":
                threading.Event().wait()
            if prompt == "crash once" and not Path("crashed").exists():
                Path("crashed").touch()
                os._exit(1)
            choice = {"message": {"content": '{"n": 1}'}, "finish_reason": "stop"}
            self.send_response(404 if prompt == "fail" else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def main():
        given = dict(zip(sys.argv[1::2], sys.argv[2::2]))
        provider = SimpleNamespace(folder=given["--model"], tokenizer=None)
        run(given["--host"], int(given["--port"]), provider)
"""


@pytest.fixture(autouse=True)
def stand_in(project, monkeypatch):
    project.write("site/mlx_lm/__init__.py", "")
    project.write("site/mlx_lm/server.py", STAND_IN)
    monkeypatch.syspath_prepend(project.path / "site")
    monkeypatch.setenv("PYTHONPATH", str(project.path / "site"), prepend=os.pathsep)
    monkeypatch.setenv("ASSAY_CACHE", str(project.path / "cache"))
    project.write("tiny/config.json", {"model_type": "llama", "max_position_embeddings": 100})
    project.write("tiny/tokenizer_config.json", {"chat_template": "{{ messages }}"})
    project.write("tiny/model.safetensors", b"weights")


def heard(project):
    path = project.path / "heard.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(tuple(address)) == 0


def test_a_run_starts_the_server_translates_for_it_and_stops_it(project):
    settings = {
        "plain": {"repeat_penalty": 1.1},
        "fits": {"schema": {"required": ["n"]}},
        "breaks": {"schema": {"required": ["m"]}},
        "narrow": {"context": 2},
        "wide": {"context": 101},
        "kept": {"keep_alive": 5},
        "thinks": {"effort": "high"},
        "extra": {"extra": {"adapters": "elsewhere"}},
    }
    cases = [{"id": name, "settings": value} for name, value in settings.items()]
    cases += [{"id": "long", "prompt": "word " * 100}, {"id": "fails", "prompt": "fail"}]
    ran = project.run(model="mlx:tiny", cases=cases)
    assert {name: case["cause"] for name, case in ran.cases.items()} == {
        **dict.fromkeys(["plain", "fits"]),
        **dict.fromkeys(["narrow", "long"], "context_overflow"),
        **dict.fromkeys(["wide", "kept", "thinks", "extra"], "unsupported"),
        "breaks": "schema_ignored",
        "fails": "server_error",
    }
    calls = {call["messages"][-1]["content"]: call for call in heard(project)}
    assert len(calls) == 4
    plain = calls["Say it."]
    assert (plain["repetition_penalty"], plain["max_tokens"]) == (1.1, 98)
    assert any(prompt.endswith('{"required":["n"]}') for prompt in calls)
    assert not any("response_format" in call for call in calls.values())
    assert plain["address"][0] == "127.0.0.1"
    assert not is_listening(plain["address"])


def test_the_server_wants_its_key_and_ends_with_a_killed_parent(project, wait_until):
    project.suite(model="mlx:tiny", prompt="hang")
    with project.spawn("run", "suite.yaml") as parent:
        try:
            wait_until(lambda: heard(project))
            address = heard(project)[0]["address"]
            connection = http.client.HTTPConnection(*address)
            connection.request("GET", "/v1/models")
            with connection.getresponse() as response:
                assert response.status == 401
        finally:
            parent.kill()
    wait_until(lambda: not is_listening(address))


def test_a_crashed_server_is_started_again(project, monkeypatch):
    monkeypatch.setattr("assay.models.pacing.FIRST_WAIT", 0.2)
    assert project.run(model="mlx:tiny", prompt="crash once").code == 0
    assert len(heard(project)) == 2


def test_a_model_that_does_not_load(project):
    project.write("tiny/config.json", {"model_type": "novel"})
    assert project.run(model="mlx:tiny").case["cause"] == "unsupported"
    assert "Model type not supported" in project.samples()[0]["detail"]


def test_the_identity_is_a_digest_of_the_weights(project):
    def identity():
        return project.assay("models", "ensure", "mlx:tiny", "--json").json["models"][0]["identity"]

    assert "unprepared" in project.assay("models", "ensure", "mlx:tiny", "--check").out
    first = identity()
    assert first.startswith("sha256:")
    project.write("tiny/model.safetensors", b"other weights")
    assert identity() != first
    project.write("tiny/model.safetensors", b"weights")
    assert identity() == first


def test_a_download_needs_consent_and_brings_no_code(project, monkeypatch):
    downloaded = []

    class Repository(hub.Repository):
        def __init__(self, name, observer):
            self._name, self._observer = name, observer
            names = [*os.listdir("tiny"), "model.py", "onnx/config.json"]  # noqa: PTH208
            self.sizes = dict.fromkeys(names, 1_000_000)

        def _missing(self, files):
            return files

        def download(self, files):
            downloaded.extend(files)
            return project.path / "tiny"

    monkeypatch.setattr(hub, "Repository", Repository)
    ran = project.run(model="mlx:acme/tiny")
    assert (ran.code, downloaded) == (2, [])
    assert "3 MB" in ran.err
    assert project.assay("models", "ensure", "mlx:acme/tiny", "--yes").code == 0
    assert project.assay("models", "ensure", "mlx:acme/tiny", "--check").code == 0
    assert downloaded == ["config.json", "model.safetensors", "tokenizer_config.json"]


def test_a_missing_extra_names_its_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "mlx_lm", None)
    ran = project.run(model="mlx:tiny")
    assert (ran.code, 'pip install "assay-llm[mlx]"' in ran.err) == (2, True)
