import sqlite3
from contextlib import closing

import pytest

from assay.core.config import load_config
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.models.effort import effort_control
from assay.models.pool import ModelPool
from assay.models.tapes.recording import Taping, open_tape
from assay.runtime.sandbox.base import NoSandbox
from assay.testing import Scripted


def as_llama_server(server, render, template="tools <think>"):
    server.routes["/props"] = {
        "total_slots": 1,
        "chat_template": template,
        "build_info": "b7",
        "default_generation_settings": {"n_ctx": 3000, "params": {"temperature": 0.800000012}},
    }
    server.routes["/apply-template"] = lambda body: {"prompt": render(body)}


def in_full(body):
    return str([body["messages"], body.get("tools"), body.get("chat_template_kwargs")])


def test_a_sound_server_has_nothing_to_fix(project, simulated, doctor, model):
    found = doctor(model)
    assert (found.code, found.flaws) == (0, {})
    for check in ("server", "model", "overflow", "schema", "tools", "effort", "sampling", "drift"):
        assert found[check]["status"] == "ok"
    assert "Found nothing to fix." in project.assay("doctor", "--model", model).out
    assert not (project.path / ".assay").exists()


@pytest.mark.parametrize("setting", ["temperature", "seed", "stop", "max_tokens", "top_k", "min_p"])
def test_an_ignored_setting_is_named(simulated, doctor, setting):
    simulated.ignores = {setting}
    found = doctor("openai:fake")
    assert (found.code, found.flaws) == (0, {"sampling": "warning"})
    assert found["sampling"]["detail"].endswith(f"ignored: {setting}.")


def test_drift_is_not_mistaken_for_ignored_settings(simulated, doctor):
    simulated.drifts = True
    assert doctor("openai:fake").flaws == {"drift": "warning"}


def test_a_schema_that_is_passed_over(simulated, doctor, model):
    simulated.enforces_schemas = False
    found = doctor(model)
    assert (found.code, found.flaws) == (1, {"schema": "problem"})


def test_what_ollama_tells_of_a_model(project, server, simulated, doctor):
    server.routes["/api/ps"] = {"models": [{"name": "fake:latest", "context_length": 3000}]}
    server.routes["/api/show"] = {
        "parameters": 'stop   "x"\ntemperature   0.6',
        "system": "Be \x1b[2Jterse.",
        "model_info": {"general.architecture": "llama", "llama.context_length": 2048},
    }
    found = doctor("ollama:fake")
    assert found.json["models"][0]["window"] == 3000
    assert found.flaws == {"window": "warning"}
    assert "temperature 0.6" in found["defaults"]["detail"]
    assert "terse" in (shown := project.assay("doctor", "ollama:fake").out)
    assert "\x1b[2J" not in shown
    server.routes["/v1/models"] = {"data": [{"id": "fake", "owned_by": "library"}]}
    assert "/v1 uses 1" in doctor("openai:fake")["defaults"]["detail"]


def test_an_alias_is_probed_without_its_sampling_but_its_settings_are_tried(
    project, simulated, doctor
):
    alias = "[models.a]\nmodel = 'openai:fake'\nsettings = {%s}"
    project.write("assay.toml", alias % "top_k = 1, stop = ' '")
    assert doctor("a").flaws == {}
    project.write("assay.toml", alias % "effort = 'low', top_p = 0.5")
    assert doctor("a").flaws == {"effort": "warning"}
    project.write("assay.toml", alias % "keep_alive = 5")
    assert "keep_alive" in doctor("a")["model"]["detail"]


@pytest.mark.parametrize(
    ("render", "flaws"),
    [
        (in_full, {}),
        (lambda body: in_full(body | {"tools": None}), {"tools": "problem"}),
        (lambda body: in_full(body | {"chat_template_kwargs": None}), {"effort": "warning"}),
        (lambda body: in_full(body | {"messages": body["messages"][1:]}), {"template": "problem"}),
    ],
)
def test_the_rendered_prompt_shows_what_a_template_drops(server, simulated, doctor, render, flaws):
    as_llama_server(server, render)
    found = doctor("openai:fake")
    assert found.flaws == flaws
    assert "llama-server b7" in found["server"]["detail"]
    assert "temperature 0.8." in found["defaults"]["detail"]


@pytest.mark.parametrize(
    "reply",
    [
        Scripted('<tool_call>{"name": "look_up_tide", "arguments": {}}</tool_call>'),
        Scripted(status=400, error="this model does not support tools"),
    ],
)
def test_the_fix_for_broken_tool_calls_works(project, simulated, doctor, reply):
    simulated.tool_reply = reply
    assert "`assay models profile openai:fake --copy`" in doctor("openai:fake")["tools"]["fix"]
    project.assay("models", "profile", "openai:fake", "--copy")
    copy = project.path / "model-profiles/fake.yaml"
    copy.write_text(copy.read_text().replace("intent: auto", "intent: prompt_based"))
    assert doctor("openai:fake").flaws == {}


def test_native_intent_on_a_model_without_tools(project, server, simulated, doctor):
    server.capabilities = ["completion"]
    assert doctor("ollama:fake").flaws == {}
    project.write("model-profiles/mine.yaml", "match: fake\ntool_calling: {intent: native}")
    assert "mine.yaml" in doctor("ollama:fake")["tools"]["fix"]


@pytest.mark.parametrize(
    ("thinks", "flaws"), [("by level", {}), ("one way", {"effort": "warning"})]
)
def test_effort_is_tried_where_no_prompt_is_shown(simulated, doctor, thinks, flaws):
    simulated.thinks = thinks
    assert doctor("openai:fake").flaws == flaws


def control_of(reference, tape=None):
    async def ask():
        async with ModelPool(load_config(), Observer()) as pool:
            return await effort_control(pool.with_taping(tape and Taping(tape)).get(reference))

    return block_on(ask())


def test_effort_control_needs_no_inference_and_replays(project, server):
    assert control_of("ollama:fake").differs is False
    assert control_of("openai:fake").differs is None
    as_llama_server(server, in_full)
    recorder = open_tape(project.path / "tape.jsonl", "record")
    assert control_of("openai:fake", recorder).differs is True
    recorder.save("run", passed=True, keep=lambda _: False)
    assert server.calls == []
    server.stop()
    assert control_of("openai:fake", open_tape(recorder.path, "replay")).differs is True


@pytest.mark.parametrize("reference", ["ollama:big:cloud", "ollama:fake", "vouched"])
def test_a_cloud_model_is_named_and_sent_nothing(project, server, doctor, reference):
    project.write("assay.toml", "[models.vouched]\nmodel = 'openai:fake'\nlocal = true")
    server.routes["/v1/models"] = {"data": [{"id": "fake", "owned_by": "library"}]}
    if reference != "ollama:big:cloud":
        server.routes["/api/show"] = {"remote_host": "https://cloud.example"}
    found = doctor(reference)
    assert (found.code, found.flaws, server.calls) == (1, {"location": "problem"}, [])
    assert found.json["models"][0]["on_this_machine"] is False


def test_no_model_no_key_and_no_server(server, doctor):
    assert doctor("ollama:absent")["model"]["fix"] == "Run `assay models ensure ollama:absent`."
    server.script = Scripted(status=401)
    assert "OPENAI_API_KEY" in doctor("openai:fake")["server"]["fix"]
    server.stop()
    found = doctor("ollama:fake")
    assert (found.code, found.flaws) == (1, {"server": "problem"})
    assert "ollama serve" in found["server"]["fix"]


def test_with_no_model_the_roles_are_examined(project, simulated, doctor):
    flaws = doctor().flaws
    # What it says of the engine depends on this machine.
    assert {name: flaws[name] for name in flaws.keys() - {"engine", "gpu"}} == {"roles": "warning"}
    project.write(
        "assay.toml", "[roles]\ndefault = 'ollama:fake'\nlocal = 'openai:other'\njudge = 'typo'"
    )
    found = doctor()
    assert {model["model"]: model["roles"] for model in found.json["models"]} == {
        "ollama:fake": ["default", "ops", "compiler"],
        "typo": ["judge"],
        "openai:other": ["local"],
    }
    assert found.json["counts"]["problem"] == 2
    assert found["privacy"]["status"] == "problem"
    assert project.assay("doctor", "typo").code == 2


def test_no_sandbox_is_a_warning(simulated, sandbox, doctor):
    sandbox.error = NoSandbox("Install bubblewrap.")
    found = doctor("ollama:fake")
    assert (found.code, found.flaws) == (0, {"sandbox": "warning"})


@pytest.mark.parametrize("harm", ["header", "page", "orphans"])
def test_a_damaged_ledger_is_found_and_left_alone(project, simulated, doctor, harm):
    project.run()
    assert "1 run" in doctor("openai:fake")["ledger"]["detail"]
    path = project.path / ".assay/ledger.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'cases_history'")
        if harm == "orphans":
            db.execute("DELETE FROM runs")
    if harm != "orphans":
        with path.open("r+b") as file:
            file.seek(0 if harm == "header" else (page - 1) * 4096)
            file.write(b"\xff" * 64)
    before = path.read_bytes()
    found = doctor("openai:fake")
    assert (found.code, found.flaws) == (1, {"ledger": "problem"})
    assert path.read_bytes() == before


def test_the_probes_are_in_the_ledger_and_hide_no_run_of_suites(project, server):
    project.run()
    project.run()
    before = len(server.calls)
    code = project.assay("doctor", "openai:fake").code
    trace = project.assay("show", "--json").json["trace"]
    assert len(trace) == len(server.calls) - before > 5
    assert {(event["kind"], event["purpose"]) for event in trace} == {("call", "probe")}
    latest = project.assay("runs", "--json").json["runs"][0]
    assert (latest["command"], latest["exit_code"]) == ("doctor", code)
    assert len(project.samples()) == 1
    for command in (
        ["show", "a"],
        ["report", "latest"],
        ["compare", "previous", "latest"],
        ["regrade"],
    ):
        assert project.assay(*command).code == 0


def test_a_backend_need_not_tell_how_it_serves(monkeypatch, simulated, doctor):
    monkeypatch.delattr("assay.models.backends.openai.chat.OpenAI.serving")
    assert doctor("openai:fake")["model"]["status"] == "ok"
