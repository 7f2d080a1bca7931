"""Errors as real servers word them."""

import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest

from assay.core.config import load_config
from assay.models.backends.refusals import refusal
from assay.models.references import resolve
from assay.testing import Scripted


def read(status, error):
    found = refusal(status, {}, json.dumps({"error": error}).encode())
    return found.cause, found.transient


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (500, "error parsing tool call: raw='{\"a\": \"prompt is too long\"}]', err=invalid ']'"),
        (200, "XML syntax error on line 8: element <function> closed by </parameter>"),
        (500, "expected element type <function> but have <parameter>"),
        (500, {"message": "Failed to parse tool call arguments as JSON: parse error at line 1"}),
        (500, {"message": "The model produced output that does not match the expected format"}),
        (400, {"message": "Failed to call a function.", "code": "tool_use_failed"}),
        (500, {"message": "Invalid diff: now finding less tool calls!"}),
    ],
)
def test_a_garbled_tool_call_is_the_models_error(status, error):
    assert read(status, error) == ("tool_call_leaked", False)


def test_a_garbled_tool_call_lowers_the_rate(project, server, model):
    server.script = ["ok", Scripted(status=500, error="error parsing tool call: raw='{'"), "ok"]
    ran = project.run("-j", 1, model=model, cases=[{"id": "a"}, {"id": "b"}])
    assert [case["cause"] for case in ran.cases.values()] == [None, "tool_call_leaked"]
    assert len(server.calls) == 2


def test_a_tool_call_that_gemini_drops_is_the_models_error(project, server):
    server.script = Scripted("", finish="function_call_filter: MALFORMED_FUNCTION_CALL")
    assert (project.run().case["cause"], len(server.calls)) == ("tool_call_leaked", 1)


def test_json_that_our_own_budget_cut_is_asked_for_without_it(project, server):
    error = "json_validate_failed: max completion tokens reached before generating a valid document"
    cut = Scripted(status=400, error=error)
    server.script = lambda call: cut if "max_tokens" in call.body else "ok"
    assert project.run().code == 0
    assert project.run(settings={"max_tokens": 9}).case["cause"] == "output_truncated"


def test_other_failures_to_parse():
    assert read(400, {"code": "json_validate_failed"}) == ("schema_ignored", False)
    assert read(400, "failed to parse JSON") == ("unsupported", False)


@pytest.mark.parametrize(
    "message",
    [
        "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
        "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
        "Please reduce the length of the messages or completion.",
        "Input is too long for requested model.",
        "Input prompt (2664 tokens) is too long and exceeds limit of 2048",
        "Input length (5000 tokens) exceeds the maximum allowed length (4090 tokens).",
        "The input (5000 tokens) is longer than the model's context length (4096 tokens).",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
        "Input validation error: `inputs` must have less than 1024 tokens. Given: 2000",
        "prompt token count of 9000 exceeds the limit of 8192",
        "invalid params, context window exceeds limit",
        "Your request exceeded model token limit: 8192",
        "Range of input length should be [1, 30720]",
        "Context length exceeded",
        "Prompt exceeds max length",
        "max_tokens must be at least 1, got -52.",
        "Cannot truncate prompt with n_keep (5000) >= n_ctx (4096)",
        "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
    ],
)
def test_wordings_of_an_overflow(message):
    assert read(400, {"message": message}) == ("context_overflow", False)


@pytest.mark.parametrize("message", ["context deadline exceeded", "context canceled"])
def test_a_context_that_is_not_the_window(message):
    assert read(500, message) == ("server_error", True)


@pytest.mark.parametrize(
    ("status", "message", "is_retried"),
    [
        (413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 9000", False),
        (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000", False),
        (429, "Rate limit reached on tokens per minute (TPM): Limit 5000, Used 5747", True),
        (429, "Rate limit reached on tokens per day (TPD): Limit 100000, Used 97050", False),
        (429, "Rate limit exceeded: free-models-per-day", False),
        (429, "You exceeded your current quota: GenerateRequestsPerDayPerProject", False),
        (429, "You exceeded your current quota: GenerateRequestsPerMinutePerProject", True),
        (429, "Rate limit of 50 per 86400s exceeded for UserByModelByDay.", False),
        (402, "This request requires more credits", False),
    ],
)
def test_only_a_limit_that_passes_is_waited_for(status, message, is_retried):
    assert read(status, {"message": message}) == ("rate_limited", is_retried)


@pytest.fixture
def self_signed(tmp_path):
    """The port of a server that shakes hands with a certificate which nobody trusts."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    pem = tmp_path / "server.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", pem]
    command = ["openssl", "req", "-x509", *key, "-out", pem, "-subj", "/CN=localhost"]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    done = threading.Event()

    def serve():
        while not done.is_set():
            with suppress(OSError), listener.accept()[0] as client:
                context.wrap_socket(client, server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.05)
        thread = threading.Thread(target=serve)
        thread.start()
        yield listener.getsockname()[1]
        done.set()
        thread.join()


def test_an_untrusted_certificate_is_no_absent_server(project, monkeypatch, model, self_signed):
    monkeypatch.setenv("OLLAMA_HOST", f"https://127.0.0.1:{self_signed}")
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://127.0.0.1:{self_signed}/v1")
    ran = project.run("--allow-offline", model=model)
    assert (ran.code, ran.case["outcome"], ran.case["cause"]) == (3, "error", "auth")
    assert "SSL_CERT_FILE" in project.samples()[0]["detail"]


def test_an_untrusted_certificate_at_the_hub(project, self_signed):
    project.suite(model="local:owner/repo")
    hub = {"HF_ENDPOINT": f"https://127.0.0.1:{self_signed}", "HF_HUB_OFFLINE": "0"}
    process = project.spawn("run", "suite.yaml", "--allow-offline", env=os.environ | hub)
    assert "SSL_CERT_FILE" in process.communicate()[0]
    assert process.returncode == 3


def test_a_targets_untrusted_certificate_is_not_retried(project, self_signed):
    ran = project.run(model=None, target={"http": f"https://127.0.0.1:{self_signed}"})
    assert (ran.case["cause"], "Waiting" in ran.err) == ("auth", False)


@pytest.mark.parametrize(("status", "cause"), [(500, "target_error"), (401, "auth")])
def test_a_targets_crash_is_not_hidden_by_asking_again(project, server, status, cause):
    server.script = [Scripted(status=status, error="no"), "ok"]
    body = {"model": "fake", "messages": [{"role": "user", "content": "Hi"}]}
    target = {"http": f"{server.url}/v1/chat/completions", "body": body}
    assert (project.run(model=None, target=target).case["cause"], len(server.calls)) == (cause, 1)


def test_https_to_a_plain_server_is_no_absent_server(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://127.0.0.1:{server.port}/v1")
    assert project.run("--allow-offline").code == 3


def test_ollamas_key_goes_to_ollama_host_alone(project, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "key-for-ollama-host")
    project.write("assay.toml", f'[models.box]\nmodel = "ollama:fake"\nurl = "{server.url}"')
    for model in ("ollama:fake", "box", "openai:fake"):
        project.run(model=model)
    sent = [call.headers.get("Authorization") for call in server.calls]
    assert sent == ["Bearer key-for-ollama-host", None, None]


def test_an_alias_vouches_for_no_remote_host_of_the_environment(project, monkeypatch):
    project.write("assay.toml", '[models.box]\nmodel = "openai:fake"\nlocal = true')
    for url, is_local in (("http://localhost:1/v1", True), ("https://example.invalid/v1", False)):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        assert resolve("box", load_config()).vouched_local is is_local
